#pragma once

#include <map>
#include <string>
#include <vector>

#include "diagnose/commit_line.hpp"
#include "workflow/record.hpp"
#include "workflow/session.hpp"

namespace nightfix {

/// One run of one test.
struct ProbeRun {
  Verdict verdict = Verdict::not_found;
  std::string error{};  ///< Its headline.
  bool has_doubt = false;
};

struct Probe {
  std::string key;  ///< Its Point's.
  std::string commit;
  bool is_nested = false;
  std::size_t age = 0;
  bool built = true;
  std::map<std::string, std::vector<ProbeRun>> sightings{};  ///< By test.
};

/// Builds and tests for a search, and keeps all that it sees in the journal, so that a kill repeats no finished build.
class ProbeLog {
 public:
  /// Takes up what the journal holds if that is of the same `search`. There is one search a `slot`.
  ProbeLog(Session& session, std::string slot, std::string search);

  /// Checks the stop out, builds it, and runs each test once. No results if it does not build.
  std::vector<TestResult> run_at(const Stop& stop, std::size_t age, const std::vector<TestRequest>& requests);
  /// Adds results that were taken there. None means that it does not build.
  void note(const Stop& stop, std::size_t age, const std::vector<TestResult>& results);
  /// Null if nothing was tried there.
  const Probe* find(const Point& point) const;
  const std::vector<Probe>& probes() const { return probes_; }
  /// Whether the last build, finished or not, was of that point.
  bool is_ready(const Point& point) const { return point.key() == ready_; }
  int builds() const { return builds_; }
  void forget() { session_.journal.remember(slot_, nullptr); }

 private:
  std::optional<FreshBuild> build(const Point& point);
  void save();

  Session& session_;
  std::string slot_;
  std::string search_;
  std::vector<Probe> probes_;
  std::string ready_;
  std::optional<FreshBuild> build_;  ///< Of the ready point, once this process has checked it.
  int builds_ = 0;
};

}  // namespace nightfix
