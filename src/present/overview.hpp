#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "workflow/record.hpp"

namespace nightfix {

/// What the reader of a summary has to do about a failure. Summaries come in this order.
enum class Standing { fixed, skipped, open, settled };
constexpr auto names_of(Standing /*unused*/) { return std::array{"fixed", "skipped", "open", "settled"}; }
inline constexpr std::array kStandings{Standing::fixed, Standing::skipped, Standing::open, Standing::settled};

Standing standing_of(std::optional<Outcome> outcome);
std::string heading_of(Standing standing);
/// "pending" while the run has not come to the failure.
std::string outcome_name(std::optional<Outcome> outcome);
/// "not run" for no verdict.
std::string verdict_name(std::optional<Verdict> verdict);

/// The failures that share a cause and an outcome. Points into its run.
struct Topic {
  std::optional<Outcome> outcome;
  /// A copy, without the commit if that did not settle these failures. Failures with no cause get a plain title.
  CauseRecord cause;
  std::vector<const FailureRecord*> failures{};

  Standing standing() const { return standing_of(outcome); }
};

/// In the order of their standing, then of their causes.
std::vector<Topic> topics_of(const RunRecord& run);
/// Whether the commit of a failure's cause is what gave it this outcome.
bool is_committed(std::optional<Outcome> outcome);
Category category_of(const RunRecord& run, const FailureRecord& failure);
std::size_t count_of(const RunRecord& run, Standing standing);
/// "12 failures: 9 fixed, 1 skipped, 2 need a person".
std::string headline(const RunRecord& run);
/// The error seen here if there was one, else the report's.
const std::string& error_of(const FailureRecord& failure);
/// Seconds and activity, longest first.
std::multimap<double, std::string, std::greater<>> time_spent(const RunRecord& run);
/// What the run's state means for the reader. Empty for a finished run.
std::string state_notice(const RunRecord& run);

}  // namespace nightfix
