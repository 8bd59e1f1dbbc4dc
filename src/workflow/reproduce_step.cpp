#include "workflow/reproduce_step.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "source/source_tree.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

/// Moves the failures that can be run out of the record, with their ids resolved and each listed once.
std::vector<FailedTest> take_runnable(Run& run, std::map<TestId, std::optional<Verdict>>& earlier_verdicts) {
  SourceTree tree(run.checkout());
  std::vector<FailedTest> runnable;
  std::vector<FailureRecord> others;
  for (FailureRecord& failure : run.record.failures) {
    const auto resolved = failure.outcome ? failure.reported.test : resolve_test(tree, failure.reported.test);
    if (!resolved) {
      failure.outcome = Outcome::cannot_verify;
      failure.note = resolved.error();
    }
    if (failure.outcome) {
      others.push_back(failure);
    } else if (earlier_verdicts.emplace(*resolved, failure.before).second) {
      runnable.push_back(failure.reported);
      runnable.back().test = *resolved;
    }
  }
  run.record.failures = std::move(others);
  return runnable;
}

/// A job that names its tests fails when one is not generated. That can be mended, and here it has happened again.
bool is_missing_as_reported(const Reproduction& reproduction) {
  static const RE2 kMissingTest(
      R"((?i)^(ERROR: )?not found|no tests ran|module '__main__' has no attribute|_FailedTest)");
  return reproduction.result.verdict == Verdict::not_found && reproduction.result.doubt.empty() &&
         RE2::PartialMatch(reproduction.reported.error, kMissingTest);
}

FailureRecord record_reproduction(Run& run, const Reproduction& reproduction, std::optional<Verdict> earlier) {
  FailureRecord failure{
      .reported = reproduction.reported, .before = reproduction.result.verdict, .note = reproduction.note};
  failure.reported.test = reproduction.result.test;
  if (reproduction.result.failed()) {
    failure.local_error = reproduction.result.error;
    failure.local_traceback = reproduction.result.traceback;
  }
  if (is_missing_as_reported(reproduction)) {
    failure.local_error = "not found";
  } else if (reproduction.finding == Finding::cannot_verify) {
    failure.outcome = Outcome::cannot_verify;
  } else if (reproduction.finding == Finding::flaky || reproduction.finding == Finding::order_dependent) {
    failure.outcome = Outcome::flaky;
  } else if (reproduction.finding == Finding::passes) {
    failure.outcome = Outcome::not_reproduced;
    if (run.record.base != run.record.commit && run.record.steadily_failing.contains(failure.reported.test) &&
        run.record.passing_on_trunk.contains(failure.reported.test)) {
      failure.outcome = Outcome::fixed_on_trunk;
      failure.before = earlier;
      failure.after = Verdict::passed;
      failure.note = fmt::format("Fails at {} and passes on trunk at {}.", short_hash(run.record.commit),
                                 short_hash(run.record.base));
    }
  } else {
    run.record.steadily_failing.insert(failure.reported.test);
  }
  return failure;
}

}  // namespace

void reproduce_on_branch(Run& run) {
  run.enter_branch();
  const FreshBuild build = run.build();
  run.save();
  std::map<TestId, std::optional<Verdict>> earlier_verdicts;
  const std::vector<FailedTest> runnable = take_runnable(run, earlier_verdicts);
  say(fmt::format("Reproducing {} at {}", counted(runnable.size(), "failure"), short_hash(run.checkout().git.head())));
  run.reproductions.clear();
  std::set<TestId> listed;
  for (const FailureRecord& failure : run.record.failures) {
    listed.insert(failure.reported.test);
  }
  for (Reproduction& reproduction : reproduce(run.session.runner, build, runnable)) {
    const TestId test = reproduction.result.test;
    if (listed.insert(test).second) {
      run.record.failures.push_back(record_reproduction(run, reproduction, earlier_verdicts[test]));
      run.reproductions.emplace(test, std::move(reproduction));
    }
  }
  std::ranges::sort(run.record.failures, {},
                    [](const FailureRecord& failure) -> const TestId& { return failure.reported.test; });
  run.save();
}

}  // namespace nightfix
