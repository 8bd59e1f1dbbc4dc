#include "workflow/trunk.hpp"

#include <fmt/format.h>

#include "build/pin.hpp"
#include "checkout/remote.hpp"
#include "source/source_tree.hpp"
#include "util/progress.hpp"
#include "workflow/rebase.hpp"
#include "workflow/reproduce_step.hpp"

namespace nightfix {
namespace {

bool trunk_is_ahead(const Run& run) {
  const RunRecord& record = run.record;
  return !record.trunk_commit.empty() && record.trunk_commit != record.base &&
         run.checkout().git.is_ancestor(record.base, record.trunk_commit);
}

/// The nested commit that goes with trunk, which must be checked out. A nightly that was ahead of the pin builds
/// the nested repository's own trunk.
std::string nested_commit_on_trunk(const Run& run) {
  std::string pin = pinned_commit(run.checkout());
  const auto nested = run.checkout().nested();
  if (!nested || run.record.ops_commit.empty() ||
      nested->is_ancestor(run.record.ops_commit, obtain_commit(*nested, pin).value_or(pin))) {
    return pin;
  }
  fetch_remote(*nested, "origin");
  const auto tip = nested->resolve("origin/HEAD");
  return tip && nested->is_ancestor(run.record.ops_commit, *tip) ? *tip : run.record.ops_commit;
}

FreshBuild build_trunk(Run& run) {
  run.session.workspace.move(run.checkout().git, {"", run.record.trunk_commit});
  return run.session.builder.ensure_fresh(nested_commit_on_trunk(run));
}

void probe_trunk(Run& run) {
  RunRecord& record = run.record;
  if (record.trunk_probed == record.trunk_commit) {
    return;
  }
  record.passing_on_trunk.clear();
  say(fmt::format("Checking whether {} ({}) has fixed any of the failures", record.trunk,
                  short_hash(record.trunk_commit)));
  try {
    const FreshBuild build = build_trunk(run);
    run.save();
    SourceTree tree(run.checkout());
    std::vector<TestRequest> requests;
    for (const FailureRecord& failure : record.failures) {
      if (const auto test = resolve_test(tree, failure.reported.test); test && !failure.outcome) {
        requests.push_back({*test, failure.reported.variables});
      }
    }
    for (const TestResult& result : run.session.runner.run_alone(build, requests)) {
      if (result.passed()) {
        record.passing_on_trunk.insert(result.test);
      }
    }
    say(fmt::format("{} of {} pass there", record.passing_on_trunk.size(), counted(requests.size(), "test")));
  } catch (const BuildFailed& failure) {
    run.warn(fmt::format("{} does not build, so it is unknown whether it has fixed anything: {}", record.trunk,
                         failure.first_error));
  }
  record.trunk_probed = record.trunk_commit;
  run.save();
}

/// The commit that is built last need not be built again, so this bets on where the run will go on: on trunk if it
/// touched a failing test or the pin, else at the report's commit.
bool should_probe_trunk_first(Run& run) {
  const RunRecord& record = run.record;
  const Git& git = run.checkout().git;
  if (run.checkout().settings.build_command.empty() || git.resolve("refs/heads/" + record.branch) ||
      (git.head() == record.base && run.session.builder.is_fresh())) {
    return false;
  }
  const Strings changed = git.paths_between(record.base, record.trunk_commit);
  return !has(changed, run.checkout().settings.nested_pin) &&
         std::ranges::none_of(record.failures, [&](const FailureRecord& failure) {
           const TestId& test = failure.reported.test;
           return test.name.empty() || std::ranges::any_of(changed, [&](const std::string& path) {
                    return !test.file.empty() && path.ends_with(test.file);
                  });
         });
}

}  // namespace

void reproduce_with_trunk_in_mind(Run& run) {
  RunRecord& record = run.record;
  if (!trunk_is_ahead(run)) {
    reproduce_on_branch(run);
    return;
  }
  const auto trunk_has_a_fix = [&] {
    return record.trunk_probed == record.trunk_commit &&
           std::ranges::any_of(record.failures, [&](const FailureRecord& failure) {
             const TestId& test = failure.reported.test;
             return !failure.outcome && record.steadily_failing.contains(test) &&
                    record.passing_on_trunk.contains(test);
           });
  };
  const bool was_killed_on_trunk =
      !record.steadily_failing.empty() && run.checkout().git.position() == Position{"", record.trunk_commit};
  if (was_killed_on_trunk || should_probe_trunk_first(run)) {
    probe_trunk(run);
  }
  bool is_reproduced = false;
  if (!trunk_has_a_fix()) {
    reproduce_on_branch(run);
    is_reproduced = true;
    if (std::ranges::any_of(record.failures, [](const FailureRecord& failure) { return !failure.outcome; })) {
      probe_trunk(run);
    }
  }
  if (trunk_has_a_fix()) {
    run.session.workspace.move(run.checkout().git, {"", record.trunk_commit});
    is_reproduced &= !rebase_run(run, nested_commit_on_trunk(run));
  }
  if (is_reproduced) {
    run.enter_branch();
    run.build();
  } else {
    reproduce_on_branch(run);
  }
}

}  // namespace nightfix
