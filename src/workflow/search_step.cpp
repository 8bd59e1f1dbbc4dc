#include "workflow/search_step.hpp"

#include <fmt/format.h>

#include "diagnose/signatures.hpp"
#include "diagnose/terms.hpp"
#include "diagnose/test_topic.hpp"
#include "source/source_tree.hpp"
#include "util/progress.hpp"
#include "workflow/culprits.hpp"
#include "workflow/mend.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kTestsSearchedAGroup = 4;
constexpr std::size_t kTestsSearched = 32;

/// A stale marker, a new test, a broken machine and a missing kernel are mended alike whoever caused them. Wrong
/// values may be as old as the kernel, unless a good commit is known.
bool culprit_matters(const Run& run, const Group& group) {
  // Each run of a test that hangs would take the whole time limit.
  if (run.reproductions.at(group.failures.front().test).result.verdict == Verdict::timed_out) {
    return false;
  }
  if (group.category == Category::backend_bug) {
    return !run.record.last_good.empty() && read_error(group.failures.front()).is_generic;
  }
  // With no good commit known, a test that only looks new may have passed for days.
  if (group.category == Category::new_test) {
    return run.record.last_good.empty() &&
           read_error(group.failures.front(), run.checkout().settings.device).category != Category::new_test;
  }
  return group.category == Category::undecided || group.category == Category::upstream_regression;
}

/// Variants of a test for other dtypes are not searched again.
TestId family_of(const TestId& test) { return {test.file, test.class_name, split_test_name(test).stem}; }

std::vector<FailedTest> tests_to_search(Run& run, const std::vector<Group>& groups) {
  std::vector<FailedTest> tests;
  for (const Group& whole : groups) {
    const Group group = still_failing(run, whole);
    std::set<TestId> families;
    for (const FailedTest& failed : group.failures) {
      if (families.size() < kTestsSearchedAGroup && tests.size() < kTestsSearched && culprit_matters(run, group) &&
          families.insert(family_of(failed.test)).second) {
        tests.push_back(failed);
      }
    }
  }
  return tests;
}

Category category_given(const Checkout& checkout, const Culprit& culprit, Category before) {
  if (culprit.is_new_test) {
    return before == Category::backend_bug ? before : Category::new_test;
  }
  const Git git = culprit.is_nested ? checkout.nested().value() : checkout.git;
  Strings paths = git.paths_between(culprit.commit + "^", culprit.commit);
  const auto count = paths.size();
  std::erase_if(paths, [](const std::string& path) {
    return is_test_file(path) || is_framework_file(path) || path.starts_with("test/");
  });
  const std::string& device = checkout.settings.device;
  const auto is_backend = [&](const std::string& path) {
    return culprit.is_nested || path == checkout.settings.nested_pin ||
           (!device.empty() && contains(lower(path), device)) ||
           (before == Category::backend_bug && contains(path, "_inductor/"));
  };
  if (std::ranges::any_of(paths, is_backend)) {
    return Category::backend_bug;
  }
  // A test that was made stricter may only have uncovered what was wrong before.
  const bool changed_only_tests = paths.empty() && count > 0;
  return changed_only_tests && (before == Category::backend_bug || culprit.is_nested) ? before
                                                                                      : Category::upstream_regression;
}

void apply_culprit(const Checkout& checkout, const Culprit& culprit, Group& group) {
  const std::string name = culprit.test.name.empty() ? culprit.test.text() : culprit.test.name;
  if (culprit.commit.empty()) {
    group.reasons.push_back(fmt::format("The search named no culprit for {}. {}", name, culprit.note));
    return;
  }
  group.culprit = culprit.commit;
  group.category = category_given(checkout, culprit, group.category);
  group.reasons.push_back(fmt::format(
      "{} first fails at {}{} \"{}\". {}", name, culprit.is_nested ? "the nested commit " : "",
      short_hash(culprit.commit), culprit.subject, culprit.note.empty() ? "It passes at the parent." : culprit.note));
}

void record_culprit(Run& run, const Culprit& culprit, const Group& group, std::size_t reasons_before) {
  std::map<std::size_t, std::vector<TestId>> by_cause;
  for (const FailedTest& failed : still_failing(run, group).failures) {
    by_cause[run.failure(failed.test).cause.value()].push_back(failed.test);
  }
  for (const auto& [shared, tests] : by_cause) {
    const std::size_t index = run.cause_of_exactly(tests);
    CauseRecord& cause = run.record.causes[index];
    cause.culprit = culprit.commit;
    cause.culprit_subject = culprit.subject;
    cause.category = culprit.commit.empty() || cause.category == Category::tolerance ? cause.category : group.category;
    cause.reasons.insert(cause.reasons.end(), group.reasons.begin() + static_cast<long>(reasons_before),
                         group.reasons.end());
  }
}

/// Tests that were not searched share the culprit of the others only if those all agree.
std::vector<Group> split_by_culprit(Run& run, const Group& group, const std::vector<Culprit>& all) {
  std::map<TestId, const Culprit*> by_family;
  std::map<std::string, const Culprit*> by_commit;
  for (const FailedTest& failed : group.failures) {
    if (const auto found = std::ranges::find(all, failed.test, &Culprit::test); found != all.end()) {
      by_family[family_of(failed.test)] = by_commit.emplace(found->commit, &*found).first->second;
    }
  }
  Group empty = group;
  empty.failures.clear();
  std::map<const Culprit*, Group> parts;
  for (const FailedTest& failed : group.failures) {
    const Culprit* culprit = by_commit.size() == 1 ? by_commit.begin()->second : by_family[family_of(failed.test)];
    parts.try_emplace(culprit, empty).first->second.failures.push_back(failed);
  }
  std::vector<Group> groups;
  for (auto& [culprit, part] : parts) {
    if (culprit != nullptr) {
      apply_culprit(run.checkout(), *culprit, part);
      record_culprit(run, *culprit, part, group.reasons.size());
    }
    groups.push_back(std::move(part));
  }
  return groups;
}

}  // namespace

std::vector<Group> search_for_culprits(Run& run, const std::vector<Group>& groups) {
  const RunRecord& record = run.record;
  const Checkout& checkout = run.checkout();
  CulpritRequest request{.failures = tests_to_search(run, groups),
                         .range = {record.last_good, record.base, checkout.nested() ? record.nested_base : ""}};
  // One build is kept for coming back.
  request.most_builds = static_cast<int>(checkout.settings.search_builds) - 1;
  if (request.failures.empty() || request.most_builds < 0 || record.last_good == record.base ||
      !checkout.git.resolve(record.base + "^")) {
    return groups;
  }
  if (!record.last_good.empty() && !checkout.git.is_ancestor(record.last_good, record.base)) {
    request.range.last_good.clear();
  }
  for (const FailedTest& failed : request.failures) {
    const Reproduction& seen = run.reproductions.at(failed.test);
    request.seen_at_bad.insert(request.seen_at_bad.end(), static_cast<std::size_t>(seen.failures), seen.result);
  }
  say(fmt::format("Searching for the guilty commits of {}, with at most {}", counted(request.failures.size(), "test"),
                  counted(static_cast<std::size_t>(checkout.settings.search_builds), "build")));
  ProbeLog log(run.session, "run probes", record.report_key + record.base);
  std::vector<Culprit> culprits;
  try {
    culprits = find_culprits(run.session, log, request);
  } catch (const Error& error) {
    run.warn(std::string("The search for guilty commits stopped: ") + error.what());
  }
  run.record.probes = probe_records(checkout, log);
  std::vector<Group> searched;
  for (const Group& group : groups) {
    std::ranges::move(split_by_culprit(run, group, culprits), std::back_inserter(searched));
  }
  run.save();
  run.build();
  return searched;
}

}  // namespace nightfix
