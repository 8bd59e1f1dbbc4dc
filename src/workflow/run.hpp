#pragma once

#include <map>
#include <string>

#include "diagnose/reproduce.hpp"
#include "workflow/record.hpp"
#include "workflow/session.hpp"

namespace nightfix {

/// A run under way: its record, and what this process has seen of its failures.
class Run {
 public:
  Run(Session& opened, RunRecord stored);

  /// Writes the record to the journal. Each step saves what a `resume` must not lose or repeat.
  void save();
  void warn(const std::string& warning);

  /// Checks out the fix branch, making it at the run's base if need be. Builds nothing.
  void enter_branch();
  /// The same in the nested repository.
  void enter_nested_branch();
  /// A build of the fix branch, which must be checked out.
  FreshBuild build();

  /// Gives the tests the first one's cause, or a copy of it if it has other failures too.
  std::size_t cause_of_exactly(const std::vector<TestId>& tests);
  /// Makes a commit for a cause, so that a kill can neither lose nor repeat it. The cause's message, and its
  /// failures' `after` verdicts, must be set; they get their outcomes here.
  void commit_cause(std::size_t cause, const std::function<std::string()>& commit);
  /// Finds a commit that was made just before a kill, and forgets all that the run had not settled.
  void reopen();
  /// Failures with no outcome are unfixed.
  void finish();

  bool lists(const TestId& test);
  FailureRecord& failure(const TestId& test);
  const Checkout& checkout() const { return session.checkout; }

  Session& session;
  RunRecord record;
  std::map<TestId, Reproduction> reproductions;

 private:
  void place_branch(const Git& repository, const std::string& branch, const std::string& base);
  void keep_causes(const std::function<bool(std::size_t)>& is_kept);
  void note_commit(std::size_t cause, const std::string& commit);

  int builds_before_;
  std::map<std::string, double> seconds_before_;
  std::map<TestId, std::size_t> failure_index_;
};

}  // namespace nightfix
