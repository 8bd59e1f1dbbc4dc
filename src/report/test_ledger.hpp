#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/report.hpp"

namespace nightfix {

/// How surely a report says that a test failed, weakest first.
enum class Claim {
  hint,       ///< Only completes other spellings of the test.
  mentioned,  ///< Counts if nothing else does.
  loose,      ///< In a sentence or a command: counts unless it is part of a surer test's name.
  bare,       ///< An item of a list with no heading.
  failed,     ///< A runner said so. A later pass undoes it.
  listed,     ///< Under a heading or beside a status that says so.
  certain,    ///< Failed on every retry.
  subject,    ///< The title names it as the one test that the report is about.
};

struct Sighting {
  FailedTest failure;
  Claim claim = Claim::hint;
  bool file_is_guess = false;  ///< From a command, which may name another file than the one that ran.
  Evidence line{};
};

/// Every test that a text names, once however it is spelled, with the surest thing said of it.
class TestLedger {
 public:
  using Index = std::size_t;

  Index note(Sighting sighting);
  /// Keeps the fuller error and the first traceback.
  void describe(Index index, FailedTest details);
  /// The test is no failure unless something surer than `claim` says so.
  void clear(const TestId& test, Claim claim);
  /// No list that follows makes the test a failure, unless something has already said that it fails.
  void withdraw_unless_accused(const TestId& test);
  /// For tests that have no error of their own.
  void share_error(const FailedTest& details);
  /// Takes over what is still open in a finished text's ledger.
  void absorb(TestLedger other);

  const TestId& test_at(Index index) const { return entries_[index].seen.failure.test; }
  bool empty() const { return entries_.empty(); }
  bool has_failures() const { return any_open(Claim::loose); }
  /// Tests that failed and then passed, or were struck out.
  std::vector<TestId> recovered() const;
  /// The failures, in the order first seen. Leaves the ledger spent.
  std::vector<Sighting> take_failures(bool trust_mentions);

 private:
  struct Entry {
    Sighting seen;
    Claim cleared = Claim::hint;

    bool is_open() const { return seen.claim > cleared; }
  };

  bool any_open(Claim least) const;
  std::optional<Index> find(const Sighting& sighting) const;
  void index_entry(Index index);
  void complete_files();

  std::deque<Entry> entries_;
  /// By the hash of the whole id, of class and name, and of the name.
  std::unordered_map<std::size_t, std::vector<Index>> buckets_;
  std::size_t detail_bytes_ = 0;
};

}  // namespace nightfix
