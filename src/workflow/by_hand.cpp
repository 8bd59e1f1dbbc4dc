#include "workflow/by_hand.hpp"

#include <fmt/format.h>

#include "build/doctor.hpp"
#include "build/pin.hpp"
#include "util/progress.hpp"
#include "workflow/plan.hpp"
#include "workflow/record_store.hpp"
#include "workflow/uncommitted_edit.hpp"

namespace nightfix {
namespace {

/// The current run if its branch is checked out, else a run of its own for the named tests.
RunRecord record_for_edit(Session& session, bool has_named_tests) {
  const Checkout& checkout = session.checkout;
  auto current = current_record(session.journal);
  if (current && current->state != RunState::undone && current->branch == checkout.git.branch()) {
    return std::move(*current);
  }
  if (!has_named_tests) {
    throw Error("no run's branch is checked out, so it is unknown what the edit should fix",
                "Name the tests: `nightfix verify file::Class::name`.");
  }
  RunRecord record = run_without_report(checkout);
  record.nested_base = wanted_nested_commit(checkout);
  if (const std::string& own = record.origin.branch;
      !has(Strings{"", "main", "master"}, own) && !record.trunk.ends_with("/" + own)) {
    record.branch = own;
  }
  return record;
}

std::vector<FailedTest> failures_to_verify(Run& run, const std::vector<TestId>& named_tests) {
  SourceTree tree(run.checkout());
  std::vector<FailedTest> failures;
  for (const TestId& named_test : named_tests) {
    const auto test = resolve_test(tree, named_test);
    if (!test) {
      throw Error(test.error(), "Name the test as file::Class::name.");
    }
    failures.push_back(run.lists(*test) ? run.failure(*test).reported : FailedTest{*test});
  }
  for (const FailureRecord& failure : run.record.failures) {
    if (named_tests.empty() && failure.cause && failure.is_open()) {
      failures.push_back(failure.reported);
    }
  }
  return failures;
}

/// Those that fail without the edit. Each is then in the record, with a cause.
std::vector<TestId> reproduce_without_edit(Run& run, const std::vector<FailedTest>& failures) {
  std::vector<TestId> failing;
  for (const Reproduction& seen : reproduce(run.session.runner, run.build(), failures)) {
    const TestId& test = seen.result.test;
    if (seen.finding == Finding::passes || seen.finding == Finding::cannot_verify) {
      say(fmt::format("Without the edit {} is {}, so the edit cannot be said to fix it", test.text(),
                      name_of(seen.result.verdict)));
      continue;
    }
    if (!run.lists(test)) {
      run.record.failures.push_back(
          {.reported = {test}, .before = seen.result.verdict, .local_error = seen.result.error});
    }
    if (!run.failure(test).cause || !run.record.causes[*run.failure(test).cause].commit.empty()) {
      run.failure(test).cause = run.record.causes.size();
      run.record.causes.push_back({.title = first_line(seen.result.error)});
    }
    if (!run.failure(test).is_open()) {
      run.failure(test).outcome = Outcome::unfixed;
    }
    run.reproductions.emplace(test, seen);
    failing.push_back(test);
  }
  return failing;
}

}  // namespace

Verification verify_work_tree(Session& session, const std::vector<TestId>& named_tests, OutsideEdit description) {
  require_ready(session.checkout);
  description.patch = uncommitted_edit(session.checkout);
  Run run(session, record_for_edit(session, !named_tests.empty()));
  const bool was_unfinished = run.record.id != 0 && run.record.state == RunState::unfinished;
  const std::vector<FailedTest> failures = failures_to_verify(run, named_tests);

  say("Taking the edit out for a moment, to see the tests fail without it");
  TemporaryEdit without_edit = session.workspace.apply(reversed(description.patch));
  const std::vector<TestId> failing = reproduce_without_edit(run, failures);
  if (failing.empty()) {
    return {run.record, "no test was seen to fail without it"};
  }
  std::map<TestId, std::size_t> causes_before;
  for (const TestId& test : failing) {
    causes_before[test] = *run.failure(test).cause;
  }
  run.enter_branch();
  run.save();
  make_current(session.journal, run.record);

  say("Verifying the edit");
  session.workspace.set_aside(superseded_in_index(session.checkout, description.patch), "staged");
  // In two steps, as GCC 12 destroys `record` twice if a later initialiser throws.
  Verification verification;
  verification.refusal = judge_outside_edit(run, description, failing);
  if (!verification.refusal) {
    without_edit.keep();
    verification.commit = session.checkout.owner_of(description.patch.front().path).repository.head();
    std::set<std::size_t> touched;
    for (const auto& [test, cause] : causes_before) {
      if (!named_tests.empty() || run.failure(test).outcome == Outcome::fixed) {
        touched.insert(cause);
      }
    }
    verification.mends_all = std::ranges::all_of(causes_before, [&](const auto& entry) {
      return !touched.contains(entry.second) || run.failure(entry.first).outcome == Outcome::fixed;
    });
  }
  was_unfinished ? run.save() : run.finish();
  verification.record = run.record;
  return verification;
}

}  // namespace nightfix
