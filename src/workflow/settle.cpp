#include "workflow/settle.hpp"

#include <fmt/format.h>

#include "fix/float64_error.hpp"
#include "util/progress.hpp"
#include "verify/commit.hpp"

namespace nightfix {
namespace {

void save_for_review(Run& run, std::size_t index, const VerifiedPatch& patch) {
  CauseRecord& cause = run.record.causes[index];
  const fs::path file = run.checkout().scratch_dir() / run.record.branch /
                        fmt::format("review-{}.patch", digest(cause.diff).substr(0, 8));
  write_file(file, cause.message + "\n" + cause.diff);
  cause.patch_file = file;
  cause.next_action =
      fmt::format("Read the patch: {}. `git apply` in the checkout's root takes it.", patch.review_reason());
  for (const TestResult& result : patch.results()) {
    run.failure(result.test).outcome = Outcome::needs_review;
  }
  run.save();
  say(fmt::format("Saved for review: {}", file.string()));
}

bool can_still_be_fixed(Run& run, const Reproduction& reproduction) {
  return reproduction.finding == Finding::reproduced && run.failure(reproduction.result.test).is_open();
}

/// The open failures beyond its own that pass with the patch, whose build must be the last one.
std::vector<TestId> also_mended(Run& run, const VerifiedPatch& patch, const std::vector<TestId>& already_tried) {
  const std::set<TestId> tried(already_tried.begin(), already_tried.end());
  std::vector<TestRequest> requests;
  for (const auto& [test, reproduction] : run.reproductions) {
    if (!tried.contains(test) && can_still_be_fixed(run, reproduction)) {
      requests.push_back({test, reproduction.reported.variables});
    }
  }
  std::vector<TestId> mended;
  if (!requests.empty()) {
    const TemporaryEdit edit = run.session.workspace.apply(patch.candidate().patch);
    for (const TestResult& result : run.session.runner.run_alone(run.session.builder.ensure_fresh(), requests)) {
      if (result.passed()) {
        mended.push_back(result.test);
      }
    }
  }
  return mended;
}

/// An edit may mend more than it was made for. Those tests were seen to pass in their whole file.
void credit_other_failures(Run& run, std::size_t cause, const VerifiedPatch& patch) {
  std::vector<TestRequest> requests;
  for (const TestId& test : patch.also_passing()) {
    const auto known = run.reproductions.find(test);
    if (known != run.reproductions.end() && can_still_be_fixed(run, known->second)) {
      requests.push_back({test, known->second.reported.variables});
    }
  }
  if (requests.empty()) {
    return;
  }
  for (const TestResult& result : run.session.runner.run_alone(run.build(), requests)) {
    if (result.passed()) {
      FailureRecord& failure = run.failure(result.test);
      failure.after = result.verdict;
      failure.outcome = Outcome::fixed;
      failure.cause = cause;
      failure.note = "Passes from this commit on, though the commit was made for other tests.";
    }
  }
  run.save();
}

}  // namespace

std::vector<Reproduction> targets_of(const Run& run, const std::vector<TestId>& tests) {
  std::vector<Reproduction> targets;
  for (const TestId& test : tests) {
    targets.push_back(run.reproductions.at(test));
  }
  return targets;
}

tl::expected<VerifiedPatch, Rejection> judge_for_run(Run& run, const Candidate& candidate, const GateOptions& options) {
  Gates gates(run.checkout(), run.session.workspace, run.session.builder, run.session.runner);
  auto patch = gates.judge(candidate, targets_of(run, candidate.tests), options);
  if (!patch || !patch->review_reason().empty() || std::ranges::all_of(paths_of(candidate.patch), is_test_file)) {
    return patch;
  }
  Candidate wider = candidate;
  wider.tests = also_mended(run, *patch, candidate.tests);
  if (wider.tests.empty()) {
    return patch;
  }
  say(fmt::format("The edit also mends {}; verifying it with them", counted(wider.tests.size(), "other failure")));
  wider.tests.insert(wider.tests.begin(), candidate.tests.begin(), candidate.tests.end());
  return gates.judge(wider, targets_of(run, wider.tests), options).map_error([&](Rejection rejection) {
    rejection.candidate = candidate;
    return rejection;
  });
}

void settle(Run& run, const VerifiedPatch& patch) {
  Candidate candidate = patch.candidate();
  if (candidate.recipe == kSmallestTolerance) {
    candidate.solution += errors_against_float64(run.session.runner, run.build(), candidate.tests);
  }
  std::vector<TestId> tests;
  for (const TestResult& result : patch.results()) {
    tests.push_back(result.test);
    run.failure(result.test).after = result.verdict;
  }
  const std::size_t index = run.cause_of_exactly(tests);
  CauseRecord& cause = run.record.causes[index];
  if (candidate.category != Category::undecided && candidate.category != cause.category &&
      (patch.review_reason().empty() || cause.category == Category::undecided)) {
    cause.category = candidate.category;
    cause.reasons.push_back("The edit that makes the tests pass shows it: " + first_line(candidate.summary));
  }
  cause.is_nested = run.checkout().owner_of(candidate.patch.front().path).is_nested;
  cause.message = commit_message(run.checkout().settings, candidate, patch.test_plan());
  cause.diff = unified_diff(candidate.patch);
  cause.other_files = candidate.other_files;
  cause.tracking_issue = candidate.tracking_issue;
  cause.patch_file = cause.brief_file = cause.next_action = "";
  if (!patch.review_reason().empty()) {
    save_for_review(run, index, patch);
    return;
  }
  run.commit_cause(index, [&] { return commit_verified(run.checkout(), run.session.workspace, patch); });
  credit_other_failures(run, index, patch);
}

void note_rejection(Run& run, const Rejection& rejection) {
  const std::string line = fmt::format("{}: {}", first_line(rejection.candidate.summary), rejection.reason);
  say("Rejected: " + line);
  for (const TestId& test : rejection.candidate.tests) {
    add_once(run.record.causes.at(run.failure(test).cause.value()).tried, line);
  }
}

}  // namespace nightfix
