#include "diagnose/triage.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "diagnose/error_text.hpp"
#include "diagnose/grouping.hpp"
#include "diagnose/origin.hpp"
#include "diagnose/suspects.hpp"
#include "diagnose/terms.hpp"
#include "diagnose/wrapper_error.hpp"
#include "source/test_name.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kSuspectsListed = 10;
constexpr std::size_t kGroupsRanked = 1000;
constexpr std::size_t kTestsTraced = 200;
// Without a last good commit, a test counts as new for a week.
constexpr long kNewForSeconds = 7L * 24 * 3600;
constexpr double kSecondsForBlame = 0.5;

std::vector<FailedTest> with_resolved_ids(std::vector<FailedTest> failures, SourceTree& tree) {
  for (FailedTest& failure : failures) {
    failure.test = resolve_test(tree, failure.test).value_or(failure.test);
  }
  return failures;
}

/// A path in a report is not followed out of the checkout. nightfix's own test runs keep a copy inside it.
std::string generated_source(const FailedTest& failure, const Checkout& checkout) {
  static const RE2 compiled(R"((\S+\.cpp):\d+:\d+: error: )");
  std::string path;
  if (!RE2::PartialMatch(failure.error, compiled, &path)) {
    return "";
  }
  const fs::path named = checkout.root() / path;
  const fs::path kept = checkout.state_dir() / "generated" / named.filename();
  return read_file_if_present(is_inside(named, checkout.root()) && !fs::exists(kept) ? named : kept).value_or("");
}

std::vector<Clues> clues_of(const std::vector<Group>& groups, ClueFinder& finder) {
  std::vector<Clues> clues;
  for (std::size_t index = 0; index < std::min(groups.size(), kGroupsRanked); ++index) {
    clues.push_back(finder.clues_for(groups[index].failures));
  }
  return clues;
}

/// Tests that ask for CUDA all get one message, but each commit that added some is a cause of its own.
std::vector<Group> split_by_origin(std::vector<Group> groups, const History& history, ClueFinder& finder) {
  std::vector<Group> parts;
  for (Group& group : groups) {
    if (group.category != Category::new_test || group.failures.size() > kTestsTraced) {
      parts.push_back(std::move(group));
      continue;
    }
    std::map<const Change*, std::size_t> part_of;
    for (FailedTest& failure : std::exchange(group.failures, {})) {
      const auto origin = origin_of(failure.test, history, finder);
      const auto [found, is_new] = part_of.try_emplace(origin ? origin->change : nullptr, parts.size());
      if (is_new) {
        parts.push_back(group);
      }
      parts[found->second].failures.push_back(std::move(failure));
    }
  }
  return parts;
}

/// The origin that all of the group's tests share.
std::optional<Origin> shared_origin(const Group& group, const History& history, ClueFinder& finder) {
  auto origin = origin_of(group.failures.front().test, history, finder);
  for (std::size_t index = 1; origin && index < std::min(group.failures.size(), kTestsTraced); ++index) {
    const auto other = origin_of(group.failures[index].test, history, finder);
    if (!other || other->change != origin->change) {
      return std::nullopt;
    }
  }
  return origin;
}

bool has_never_passed(const Group& group, const Origin& origin, const History& history) {
  const bool is_recent = history.changes.front().time - origin.change->time <= kNewForSeconds;
  if (history.has_last_good && is_recent) {
    return true;
  }
  // A later commit that fits the failure may have broken a test that had been passing.
  const auto is_later_rival = [&](const Suspect& suspect) {
    const auto change = std::ranges::find(history.changes, suspect.commit, &Change::commit);
    const bool is_later = change->is_nested == origin.change->is_nested ? change->age < origin.change->age
                                                                        : change->time >= origin.change->time;
    return is_later && suspect.score >= group.suspects.front().score / 5;
  };
  return (history.has_last_good || is_recent) && std::ranges::none_of(group.suspects, is_later_rival);
}

void judge_new_test(Group& group, const Origin& origin, const History& history, const Settings& settings) {
  group.reasons.push_back(origin.sentence);
  // A wrong kernel is a wrong kernel, even when a new test is the first to show it.
  const bool is_open = group.category == Category::undecided || group.category == Category::upstream_regression;
  const TestId& test = group.failures.front().test;
  const bool has_device =
      settings.is_pytorch() || contains(test.file, "xpu") || !split_generated_name(test).device.empty();
  if (is_open && (has_device || history.has_last_good) && has_never_passed(group, origin, history)) {
    group.category = Category::new_test;
  }
}

/// The text takes a missing module for a missing package. One that the project has or had is not.
void judge_missing_module(Group& group, const History& history, SourceTree& tree) {
  static const RE2 missing(R"(No module named '([\w.]+)')");
  std::string module;
  if (!RE2::PartialMatch(group.failures.front().error, missing, &module)) {
    return;
  }
  const std::string stem = replace_all(module, ".", "/");
  for (const Change& change : history.changes) {
    for (const FileEdit& edit : change.edits) {
      const std::string& path = edit.renamed_from.empty() ? edit.path : edit.renamed_from;
      if ((same_file(path, stem + ".py") || same_file(path, stem + "/__init__.py")) && !tree.is_tracked(path)) {
        group.category = Category::upstream_regression;
        group.reasons = {
            fmt::format("{} was the project's own, until {} moved or removed it.", path, short_hash(change.commit))};
        group.remedy.clear();
        return;
      }
    }
  }
}

void judge_old_test(Group& group, const TestSite& site, const History& history) {
  if (!history.has_last_good) {
    return;
  }
  const auto edits_def = [&](const Change& change) {
    return std::ranges::any_of(change.edits, [&](const FileEdit& edit) {
      return edit.path == site.def.file || edit.path == group.failures.front().test.file ||
             (site.op_entry && edit.path == site.op_entry->file);
    });
  };
  if (std::ranges::any_of(history.changes, edits_def)) {
    return;
  }
  group.reasons.emplace_back("The test's file has not changed since the last good commit.");
  if (group.category == Category::new_test && !group.suspects.empty()) {
    group.category = Category::upstream_regression;
    group.reasons.front() = "Something that the test uses now asks for CUDA by name.";
  }
}

}  // namespace

std::vector<Group> triage(const std::vector<FailedTest>& failures) { return group_by_cause(failures); }

std::vector<std::vector<Suspect>> all_suspects(const std::vector<FailedTest>& failures, SourceTree& tree,
                                               const HistoryRange& range) {
  ClueFinder finder(tree);
  std::vector<Clues> clues;
  for (const FailedTest& failure : failures) {
    clues.push_back(finder.clues_for({failure}));
  }
  const History history = history_for(tree.checkout(), range, clues);
  return rank_suspects(history, clues, history.changes.size());
}

Group triage_job(const Report& report) {
  const std::string line = report.evidence.empty() ? "" : report.evidence.front().text;
  Group group = group_by_cause({{.test = {}, .error = line}}).front();
  group.failures.clear();
  group.title = line.empty() ? "The job failed, and the report does not say why" : headline(line);
  if (report.job_kind == JobKind::lint) {
    group.category = Category::lint;
    group.reasons = {"A linter failed."};
  } else if (report.job_kind == JobKind::infra && group.category != Category::infrastructure) {
    group.category = Category::infrastructure;
    group.reasons = {"The job failed around the tests, not in them."};
    group.remedy = "Rerun the job. If it fails again, mend the runner or the step that the line names.";
  } else if (report.job_kind == JobKind::build && group.category != Category::infrastructure) {
    group.category = Category::undecided;
    group.reasons = {"The build failed, so no test ran."};
  }
  return group;
}

std::vector<Group> triage(const std::vector<FailedTest>& failures, SourceTree& tree, const HistoryRange& range) {
  ClueFinder finder(tree);
  std::vector<Group> groups = group_by_cause(
      with_resolved_ids(failures, tree), [&](const TestId& test) { return finder.site_of(test); },
      tree.checkout().settings.device);
  if (groups.empty()) {
    return groups;
  }
  std::vector<Clues> clues = clues_of(groups, finder);
  const History history = history_for(tree.checkout(), range, clues);
  groups = split_by_origin(std::move(groups), history, finder);
  auto rankings = rank_suspects(history, clues_of(groups, finder), kSuspectsListed);

  const Stopwatch blaming;
  for (std::size_t index = 0; index < rankings.size(); ++index) {
    Group& group = groups[index];
    group.suspects = std::move(rankings[index]);
    judge_missing_module(group, history, tree);
    const FailedTest& first = group.failures.front();
    std::ranges::copy(explain_wrapper_error(tree, first.error, generated_source(first, tree.checkout())),
                      std::back_inserter(group.reasons));
    const TestSite* site = finder.site_of(first.test);
    if (const auto origin = shared_origin(group, history, finder)) {
      judge_new_test(group, *origin, history, tree.checkout().settings);
    } else if (site != nullptr) {
      judge_old_test(group, *site, history);
      const double left = kSecondsForBlame - blaming.seconds();
      if (const std::string written = left > 0 ? blamed_origin(tree.checkout(), *site, finder, left) : "";
          !written.empty()) {
        group.reasons.push_back(written);
      }
    }
  }
  return groups;
}

}  // namespace nightfix
