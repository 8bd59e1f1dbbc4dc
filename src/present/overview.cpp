#include "present/overview.hpp"

#include <fmt/format.h>

#include <map>
#include <tuple>

namespace nightfix {
namespace {

const char* usual_next_action(std::optional<Outcome> outcome, const CauseRecord& cause) {
  if (outcome == Outcome::fixed) {
    return "`nightfix export` makes its branch and its pull request text.";
  }
  if (outcome == Outcome::skipped) {
    return "A skip is no fix. `nightfix export` makes its branch and drafts its tracking issue.";
  }
  if (outcome == Outcome::flaky) {
    return "Find what differs between runs. `nightfix export` drafts an issue.";
  }
  if (outcome == Outcome::cannot_verify) {
    return "Run nightfix where these tests can run. The note says what stood in the way.";
  }
  if (outcome == Outcome::unfixed) {
    return cause.brief_file.empty() ? "Edit the sources, then run `nightfix verify`."
                                    : "Read the brief, edit the sources, then run `nightfix verify`.";
  }
  return "";
}

CauseRecord cause_of(const RunRecord& run, const FailureRecord& failure) {
  if (!failure.cause) {
    const std::map<std::optional<Outcome>, const char*> titles{{std::nullopt, "The run has not come to these"},
                                                               {Outcome::fixed_on_trunk, "Trunk has the fix"},
                                                               {Outcome::flaky, "Both passed and failed here"},
                                                               {Outcome::not_reproduced, "Did not fail here"},
                                                               {Outcome::cannot_verify, "Could not be judged here"}};
    return {.title = titles.contains(failure.outcome) ? titles.at(failure.outcome) : "No cause was found",
            .category = category_of(run, failure)};
  }
  CauseRecord cause = run.causes.at(*failure.cause);
  if (!cause.commit.empty() && !is_committed(failure.outcome)) {
    cause.commit = cause.message = cause.diff = "";
  }
  return cause;
}

}  // namespace

Standing standing_of(std::optional<Outcome> outcome) {
  if (!outcome || !is_settled(*outcome)) {
    return Standing::open;
  }
  if (outcome == Outcome::fixed) {
    return Standing::fixed;
  }
  return outcome == Outcome::skipped ? Standing::skipped : Standing::settled;
}

std::string heading_of(Standing standing) {
  return std::array{"Fixed", "Skipped", "Needs a person", "Nothing to do"}.at(static_cast<std::size_t>(standing));
}

std::string outcome_name(std::optional<Outcome> outcome) { return outcome ? name_of(*outcome) : "pending"; }

std::string verdict_name(std::optional<Verdict> verdict) { return verdict ? name_of(*verdict) : "not run"; }

bool is_committed(std::optional<Outcome> outcome) {
  return outcome == Outcome::fixed || outcome == Outcome::skipped || outcome == Outcome::fixed_on_trunk;
}

Category category_of(const RunRecord& run, const FailureRecord& failure) {
  if (failure.cause) {
    return run.causes.at(*failure.cause).category;
  }
  return failure.outcome == Outcome::flaky ? Category::flaky : Category::undecided;
}

std::vector<Topic> topics_of(const RunRecord& run) {
  std::map<std::tuple<Standing, std::size_t, std::optional<Outcome>>, Topic> sorted;
  for (const FailureRecord& failure : run.failures) {
    const std::tuple key{standing_of(failure.outcome), failure.cause.value_or(run.causes.size()), failure.outcome};
    if (!sorted.contains(key)) {
      CauseRecord cause = cause_of(run, failure);
      if (cause.next_action.empty()) {
        cause.next_action = usual_next_action(failure.outcome, cause);
      }
      sorted.emplace(key, Topic{failure.outcome, std::move(cause)});
    }
    sorted.at(key).failures.push_back(&failure);
  }
  std::vector<Topic> topics;
  for (auto& [key, topic] : sorted) {
    topics.push_back(std::move(topic));
  }
  return topics;
}

std::size_t count_of(const RunRecord& run, Standing standing) {
  return static_cast<std::size_t>(std::ranges::count(
      run.failures, standing, [](const FailureRecord& failure) { return standing_of(failure.outcome); }));
}

std::string headline(const RunRecord& run) {
  Strings parts;
  for (const Standing standing : kStandings) {
    if (const std::size_t count = count_of(run, standing); count > 0) {
      const std::array words{"fixed", "skipped", count == 1 ? "needs a person" : "need a person", "with nothing to do"};
      parts.push_back(fmt::format("{} {}", count, words.at(static_cast<std::size_t>(standing))));
    }
  }
  const std::string jobs =
      run.other_failed_jobs == 0 ? "" : "; " + counted(run.other_failed_jobs, "other failed job") + " not taken up";
  return parts.empty() ? "No failures" : counted(run.failures.size(), "failure") + ": " + join(parts, ", ") + jobs;
}

const std::string& error_of(const FailureRecord& failure) {
  return failure.local_error.empty() ? failure.reported.error : failure.local_error;
}

std::multimap<double, std::string, std::greater<>> time_spent(const RunRecord& run) {
  std::multimap<double, std::string, std::greater<>> longest_first;
  for (const auto& [activity, seconds] : run.seconds) {
    if (seconds > 0) {
      longest_first.emplace(seconds, activity);
    }
  }
  return longest_first;
}

std::string state_notice(const RunRecord& run) {
  if (run.state == RunState::undone) {
    return "This run was undone: the checkout is as it was before.";
  }
  return run.state == RunState::unfinished
             ? "This run has not finished. If it stopped, `nightfix resume` goes on and `nightfix undo` puts it back."
             : "";
}

}  // namespace nightfix
