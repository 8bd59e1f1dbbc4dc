#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "checkout/git.hpp"
#include "diagnose/group.hpp"
#include "runner/result.hpp"

namespace nightfix {

enum class Outcome { fixed, fixed_on_trunk, skipped, flaky, not_reproduced, needs_review, unfixed, cannot_verify };
constexpr auto names_of(Outcome /*unused*/) {
  return std::array{"fixed",          "fixed-on-trunk", "skipped", "flaky",
                    "not-reproduced", "needs-review",   "unfixed", "cannot-verify"};
}

/// Whether nothing is left to do about a failure with this outcome.
constexpr bool is_settled(Outcome outcome) {
  return outcome == Outcome::fixed || outcome == Outcome::fixed_on_trunk || outcome == Outcome::skipped ||
         outcome == Outcome::not_reproduced;
}

enum class RunState { unfinished, finished, undone };
constexpr auto names_of(RunState /*unused*/) { return std::array{"unfinished", "finished", "undone"}; }

/// How a test fared on an earlier night. No outcome means that the night's report did not list it.
struct EarlierNight {
  std::string date;
  std::optional<Outcome> outcome;
};

struct FailureRecord {
  FailedTest reported;  ///< For a job without tests, such as lint, the id holds the job's name alone.
  std::optional<Verdict> before{};
  std::optional<Verdict> after{};
  std::string local_error{};
  std::string local_traceback{};
  std::optional<Outcome> outcome{};  ///< Unset while the run has not come to it.
  std::string note{};
  std::optional<std::size_t> cause{};  ///< An index into the run's causes.
  std::vector<EarlierNight> nights{};  ///< Oldest first.

  bool is_open() const { return !outcome || !is_settled(*outcome); }
};

struct CauseRecord {
  std::string title;
  Category category = Category::undecided;
  Strings reasons{};
  std::vector<Suspect> suspects{};
  std::string culprit{};
  std::string culprit_subject{};
  Strings tried{};  ///< Each rejected edit, with the reason.
  std::string next_action{};

  std::string commit{};
  bool is_nested = false;  ///< The commit or patch belongs to the nested repository.
  std::string message{};   ///< The whole commit message.
  std::string diff{};
  std::string parent{};   ///< Noted just before committing, so that `resume` can find the commit.
  Strings other_files{};  ///< Test files that the fix was also verified against.
  std::string tracking_issue{};
  std::string patch_file{};
  std::string brief_file{};
};

/// One build of the culprit search.
struct ProbeRecord {
  std::string commit;
  std::string subject;
  bool is_nested = false;
  std::size_t age = 0;  ///< Commits before the bad one.
  bool built = true;
  Strings failed{};
  Strings passed{};
};

/// A fix from before a rebase, which must pass the gates again.
struct CarriedFix {
  CauseRecord cause;
  std::vector<TestId> tests;
  bool is_skip = false;
};

/// All that is known of one run. The journal stores it, and every output is drawn from it.
struct RunRecord {
  long id = 0;
  RunState state = RunState::unfinished;
  std::string report_key;  ///< Equal for the same report given twice.
  std::string date;
  std::string started;
  std::string run_url;
  std::optional<JobKind> job_kind;
  bool is_whole_job = false;  ///< The report names no test, and the one failure stands for the job.
  std::vector<Evidence> evidence;
  Strings warnings;
  std::size_t other_failed_jobs = 0;  ///< Each has a warning.

  Position origin;
  Position nested_origin;
  std::string commit;  ///< Where the report's failures are reproduced.
  std::string ops_commit;
  std::string last_good;
  std::string trunk;
  std::string trunk_commit;
  std::string base;  ///< What the fix branch grows from: `commit`, or trunk after a rebase.
  std::string nested_base;
  std::string branch;
  std::string nested_branch;
  std::string nested_name = "the nested repository";

  std::string trunk_probed;  ///< The trunk commit at which `passing_on_trunk` was taken.
  std::set<TestId> passing_on_trunk;
  std::set<TestId> steadily_failing;  ///< Those seen to fail on each run, before any fix or rebase.
  Strings tips_before_rebase;
  std::vector<CarriedFix> carried;

  int builds = 0;
  std::vector<FailureRecord> failures;
  std::vector<CauseRecord> causes;
  std::vector<ProbeRecord> probes;
  std::map<std::string, double> seconds;  ///< By activity.
};

inline bool is_settled(const RunRecord& run) {
  return run.other_failed_jobs == 0 && std::ranges::none_of(run.failures, &FailureRecord::is_open);
}

}  // namespace nightfix
