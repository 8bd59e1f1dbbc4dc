#include "workflow/rebase.hpp"

#include <fmt/format.h>

#include "util/progress.hpp"

namespace nightfix {
namespace {

using Bytes = std::optional<std::string>;

/// The change from `from` to `to`, merged into the files as `current` gives them. Nothing on a conflict.
std::optional<Patch> merged_change(const Git& repository, const std::string& from, const std::string& to,
                                   const std::function<Bytes(const std::string&)>& current) {
  Patch patch = modes_between(repository, from, to);
  for (FileChange& change : patch) {
    const std::string& path = change.path;
    change.before = current(path);
    change.after = repository.file_at(to, path);
    if (const Bytes base = repository.file_at(from, path); change.before != base && change.before != change.after) {
      change.after =
          base && change.before && change.after ? merge_texts(*base, *change.before, *change.after) : std::nullopt;
      if (!change.after) {
        return std::nullopt;
      }
    }
  }
  return combined(std::move(patch), {});
}

/// Why this repository's fix branch cannot move to `onto`; empty if it can.
std::string obstacle_to_rebase(const RunRecord& record, const Git& repository, const std::string& base,
                               const std::string& onto) {
  const auto tip = repository.resolve("refs/heads/" + record.branch);
  if (!tip || base.empty()) {
    return "";
  }
  for (const std::string& commit : lines_of(repository.output({"rev-list", base + ".." + *tip, "--"}))) {
    if (std::ranges::find(record.causes, commit, &CauseRecord::commit) == record.causes.end()) {
      return fmt::format("commit {} on it is not nightfix's", short_hash(commit));
    }
  }
  const bool merges = merged_change(repository, base, *tip, [&](const std::string& path) {
                        return repository.file_at(onto, path);
                      }).has_value();
  return merges ? "" : "its fixes conflict with trunk";
}

std::string message_section(const std::string& message, const std::string& heading, const std::string& next_heading) {
  const std::size_t start = message.find(heading) + heading.size();
  return message.substr(start, message.rfind(next_heading) - start);
}

}  // namespace

bool rebase_run(Run& run, const std::string& nested_commit) {
  RunRecord& record = run.record;
  const auto nested = record.nested_branch.empty() ? std::nullopt : run.checkout().nested();
  const std::string nested_onto = nested ? nested->resolve(nested_commit).value_or(record.nested_base) : nested_commit;
  std::string obstacle = obstacle_to_rebase(record, run.checkout().git, record.base, record.trunk_commit);
  if (obstacle.empty() && nested) {
    obstacle = obstacle_to_rebase(record, *nested, record.nested_base, nested_onto);
  }
  if (!obstacle.empty()) {
    run.warn(fmt::format("{} has fixed some of the failures, but {} was not rebased onto it: {}.", record.trunk,
                         record.branch, obstacle));
    return false;
  }
  say(fmt::format("{} has fixed some of the failures; rebasing {} onto it", record.trunk, record.branch));
  for (const auto& [repository, prefix] : run.checkout().repositories()) {
    if (const auto tip = repository.resolve("refs/heads/" + record.branch)) {
      record.tips_before_rebase.push_back(*tip);
    }
  }
  const std::size_t first_carried = record.carried.size();
  for (const CauseRecord& cause : record.causes) {
    record.carried.push_back({cause, {}});
  }
  for (FailureRecord& failure : record.failures) {
    if (failure.cause) {
      CarriedFix& fix = record.carried[first_carried + *failure.cause];
      fix.tests.push_back(failure.reported.test);
      fix.is_skip = failure.outcome == Outcome::skipped;
      record.passing_on_trunk.insert(failure.reported.test);
    }
    failure = {.reported = failure.reported, .before = failure.before};
  }
  record.causes.clear();
  record.base = record.trunk_commit;
  record.nested_base = nested_onto;
  run.save();
  return true;
}

std::optional<Candidate> replayed(const Checkout& checkout, const CarriedFix& fix) {
  const CauseRecord& cause = fix.cause;
  const Git repository = cause.is_nested ? checkout.nested().value() : checkout.git;
  auto patch = merged_change(repository, cause.parent, cause.commit,
                             [&](const std::string& path) { return read_file_if_present(repository.root() / path); });
  if (!patch || patch->empty()) {
    return std::nullopt;
  }
  for (FileChange& change : *patch) {
    change.path.insert(0, cause.is_nested ? checkout.settings.nested_path + "/" : "");
  }
  const std::string subject = first_line(cause.message);
  const std::string& prefix = checkout.settings.commit_prefix;
  return Candidate{.recipe = "rebase",
                   .kind = fix.is_skip ? CandidateKind::skip : CandidateKind::fix,
                   .category = cause.category,
                   .patch = std::move(*patch),
                   .summary = subject.substr(subject.starts_with(prefix) ? prefix.size() : 0),
                   .motivation = message_section(cause.message, "\n## Motivation\n", "\n## Solution\n"),
                   .solution = message_section(cause.message, "\n## Solution\n", "\n## Test plan\n"),
                   .tests = fix.tests,
                   .other_files = cause.other_files,
                   .tracking_issue = cause.tracking_issue};
}

}  // namespace nightfix
