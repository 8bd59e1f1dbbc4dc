#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/search.hpp"
#include "workflow/probe_log.hpp"

namespace nightfix {

/// What a search found out about one test.
struct Culprit {
  TestId test;
  std::string commit{};  ///< Empty unless the test failed there and not at its parent.
  std::string subject{};
  bool is_nested = false;
  std::string pin_move{};    ///< The commit that brought a nested culprit in.
  bool is_new_test = false;  ///< At the parent the test is missing or skipped.
  /// The oldest and the newest commit that can still be to blame, where the search could not narrow them to one.
  std::string oldest{};
  std::string newest{};
  SearchEnd end = SearchEnd::found;
  std::string note{};
};

struct CulpritRequest {
  std::vector<FailedTest> failures;  ///< An error, where one is given, is the one to look for.
  HistoryRange range;
  std::optional<int> most_builds{};  ///< With those that the log has seen.
  std::vector<TestResult> seen_at_bad{};
};

/// Searches for every failure's culprit at once, and leaves both repositories where they were.
std::vector<Culprit> find_culprits(Session& session, ProbeLog& log, const CulpritRequest& request);

std::vector<ProbeRecord> probe_records(const Checkout& checkout, const ProbeLog& log);

}  // namespace nightfix
