#include "workflow/diagnose_step.hpp"

#include <fmt/format.h>

#include "diagnose/parity_run.hpp"
#include "diagnose/triage.hpp"
#include "diagnose/variants.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

FailedTest as_seen_here(const FailureRecord& failure) {
  FailedTest seen = failure.reported;
  if (!failure.local_error.empty()) {
    seen.error = failure.local_error;
    seen.traceback = failure.local_traceback;
  }
  return seen;
}

void add_cause(Run& run, const Group& group) {
  for (const FailedTest& failed : group.failures) {
    run.failure(failed.test).cause = run.record.causes.size();
  }
  run.record.causes.push_back({.title = group.title,
                               .category = group.category,
                               .reasons = group.reasons,
                               .suspects = group.suspects,
                               .next_action = group.remedy});
}

}  // namespace

std::vector<Group> diagnose_failures(Run& run) {
  std::vector<FailedTest> steady;
  std::vector<FailedTest> flaky;
  for (const FailureRecord& failure : run.record.failures) {
    if (!failure.outcome || failure.outcome == Outcome::flaky) {
      (failure.outcome ? flaky : steady).push_back(as_seen_here(failure));
    }
  }
  SourceTree tree(run.checkout());
  std::vector<Group> groups = triage(steady, tree, {run.record.last_good, run.record.base, run.record.nested_base});
  const FreshBuild build = run.build();
  compare_with_variants(run.session.runner, build, groups);
  add_parity(run.session.runner, build, tree, groups);
  for (Group& group : triage(flaky)) {
    group.category = Category::flaky;
    group.reasons = {run.failure(group.failures.front().test).note};
    groups.push_back(std::move(group));
  }
  for (const Group& group : groups) {
    add_cause(run, group);
    say(fmt::format("{}, {}: {}", name_of(group.category), counted(group.failures.size(), "test"),
                    shorten(group.title, 100)));
  }
  run.save();
  return groups;
}

CauseRecord& cause_of(Run& run, const Group& group) {
  return run.record.causes.at(run.failure(group.failures.at(0).test).cause.value());
}

}  // namespace nightfix
