#include "workflow/build_job.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "build/pin.hpp"
#include "diagnose/commit_line.hpp"
#include "diagnose/search.hpp"
#include "diagnose/triage.hpp"
#include "util/markdown.hpp"
#include "util/progress.hpp"
#include "workflow/job_support.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kDiffBytesInBrief = 8000;

/// An error without its place, which moves from commit to commit.
std::string complaint_in(const std::string& error) {
  std::string complaint = first_line(error);
  RE2::Replace(&complaint, R"(^.*?(?:\(\d+\)|:\d+(?::\d+)?|\(\.text[^)]*\)) ?: )", "");
  return complaint;
}

/// Without its folders. Empty if the error has no place.
std::string file_of_error(const std::string& error) {
  std::string file;
  RE2::PartialMatch(error, R"(([\w.\-]+\.\w+)[:(]\d)", &file);
  return file;
}

/// Treats the build as the search's one test.
class BuildProber : public Prober {
 public:
  BuildProber(Run& run, const CommitLine& line, const std::string& error)
      : run_(run), line_(line), error_(complaint_in(error)) {}

  double cost(std::size_t commit) const override { return signs_.contains(commit) ? 0 : 1; }

  std::vector<Sign> run(std::size_t commit, const std::vector<std::size_t>& /*tests*/) override {
    if (!signs_.contains(commit)) {
      signs_[commit] = build(commit);
    }
    return {signs_[commit]};
  }

  /// The newest commit has just failed, and a run that was interrupted has built others.
  std::vector<Observation> recall() {
    signs_[line_.size() - 1] = Sign::bad;
    for (const ProbeRecord& probe : run_.record.probes) {
      if (const auto stop = std::ranges::find(line_, probe.commit, &Stop::commit); stop != line_.end()) {
        const Sign failure = probe.failed.empty() ? Sign::unknown : Sign::bad;
        signs_[static_cast<std::size_t>(stop - line_.begin())] = probe.passed.empty() ? failure : Sign::good;
      }
    }
    std::vector<Observation> known;
    for (const auto& [commit, sign] : signs_) {
      known.push_back({commit, 0, sign});
    }
    return known;
  }

 private:
  Sign build(std::size_t index) {
    const Stop& stop = line_[index];
    const Git repository = stop.is_nested ? run_.checkout().nested().value() : run_.checkout().git;
    ProbeRecord probe{.commit = stop.commit,
                      .subject = repository.subject(stop.commit),
                      .is_nested = stop.is_nested,
                      .age = line_.size() - 1 - index};
    say(fmt::format("Trying {} {}", short_hash(probe.commit), shorten(probe.subject, 70)));
    run_.session.workspace.move(run_.checkout().git, {"", stop.point.outer});
    Sign sign = Sign::good;
    try {
      run_.session.builder.ensure_fresh(stop.point.nested.empty() ? pinned_commit(run_.checkout()) : stop.point.nested);
    } catch (const BuildFailed& failure) {
      sign = same_error(error_, complaint_in(failure.first_error)) ? Sign::bad : Sign::unknown;
    }
    probe.built = sign != Sign::unknown;
    if (probe.built) {
      (sign == Sign::good ? probe.passed : probe.failed).emplace_back("build");
    }
    run_.record.probes.push_back(std::move(probe));
    run_.save();
    return sign;
  }

  Run& run_;
  const CommitLine& line_;
  std::string error_;
  std::map<std::size_t, Sign> signs_;
};

/// The commits that touch the file in which the error is.
std::vector<Suspect> suspects_of_build(const Git& git, const CommitLine& line, const std::string& error) {
  std::vector<Suspect> suspects;
  if (const std::string file = file_of_error(error); !file.empty()) {
    const std::string range = line.front().point.outer + ".." + line.back().point.outer;
    for (const std::string& commit :
         lines_of(git.attempt({"--no-literal-pathspecs", "rev-list", "-5", range, "--", ":(glob)**/" + file}).out)) {
      suspects.push_back({.commit = commit,
                          .subject = git.subject(commit),
                          .score = 10.0 / static_cast<double>(suspects.size() + 1),
                          .reasons = {"It touches " + file + ", where the error is."}});
    }
  }
  return suspects;
}

void find_guilty_commit(Run& run, const std::string& error) {
  const Checkout& checkout = run.checkout();
  const RunRecord& record = run.record;
  CauseRecord& cause = run.record.causes.at(0);
  CommitLine line = line_of(checkout, {record.last_good, checkout.git.head(), record.ops_commit});
  cause.suspects = line.empty() ? cause.suspects : suspects_of_build(checkout.git, line, error);
  const int last_build = run.session.builder.builds() + static_cast<int>(checkout.settings.search_builds);
  for (bool starts_good = !record.last_good.empty(); line.size() > 1; starts_good = true) {
    BuildProber prober(run, line, error);
    const SearchPlan plan{
        .commits = line.size(),
        .scores = {scores_along(line, cause.suspects)},
        .starts_good = starts_good,
        .known = prober.recall(),
        .most_builds = static_cast<std::size_t>(std::max(0, last_build - run.session.builder.builds()))};
    const SearchResult result = search_culprits(plan, prober).at(0);
    if (result.end != SearchEnd::found) {
      cause.reasons.push_back(result.first == 0 ? "The search found no commit that builds."
                                                : fmt::format("The guilty commit is one from {} to {}.",
                                                              short_hash(line[result.first].commit),
                                                              short_hash(line[result.last].commit)));
      return;
    }
    const Stop guilty = line[result.first];
    cause.culprit = guilty.commit;
    cause.culprit_subject = (guilty.is_nested ? checkout.nested().value() : checkout.git).subject(guilty.commit);
    cause.is_nested = guilty.is_nested;
    cause.category = Category::upstream_regression;
    line = line_inside(checkout, line[result.first - 1], guilty);
  }
}

void write_build_brief(Run& run, const BuildFailed& failure) {
  const Checkout& checkout = run.checkout();
  const CauseRecord& cause = run.record.causes.at(0);
  const Git repository = cause.is_nested ? checkout.nested().value() : checkout.git;
  const std::string diff = cause.culprit.empty() ? "" : repository.show(cause.culprit);
  Strings suspects;
  for (const Suspect& suspect : diff.empty() ? cause.suspects : std::vector<Suspect>()) {
    suspects.push_back(short_hash(suspect.commit) + " " + suspect.subject);
  }
  write_job_brief(run, "Make the build succeed",
                  {{"Reproduce", code_block("nightfix build")},
                   {"The first error (data)",
                    code_block(failure.first_error) + "\nThe whole log is " + code_span(failure.log.string())},
                   {"Diagnosis", markdown_text(join(cause.reasons, " "))},
                   {"The guilty commit", diff.empty() ? "" : code_block(shorten(diff, kDiffBytesInBrief), "diff")},
                   {"Suspects", suspects.empty() ? "" : code_block(join(suspects, "\n"))}});
}

/// False only if the log places its errors, and has neither this one nor any in its file: compilers word them
/// differently.
bool may_be_the_reported_error(const std::vector<Evidence>& log, const std::string& error) {
  const std::string file = file_of_error(error);
  return std::ranges::all_of(log, [](const Evidence& line) { return file_of_error(line.text).empty(); }) ||
         std::ranges::any_of(log, [&](const Evidence& line) {
           return (!file.empty() && file_of_error(line.text) == file) ||
                  same_error(complaint_in(line.text), complaint_in(error));
         });
}

bool builds_on_trunk(Run& run) {
  const RunRecord& record = run.record;
  if (record.trunk_commit.empty() || record.trunk_commit == record.base ||
      !run.checkout().git.is_ancestor(record.base, record.trunk_commit)) {
    return false;
  }
  say(fmt::format("Checking whether {} ({}) builds", record.trunk, short_hash(record.trunk_commit)));
  run.session.workspace.move(run.checkout().git, {"", record.trunk_commit});
  bool builds = true;
  try {
    run.session.builder.ensure_fresh(pinned_commit(run.checkout()));
  } catch (const BuildFailed&) {
    builds = false;
  }
  run.enter_branch();
  return builds;
}

void record_broken_build(Run& run, const BuildFailed& broken) {
  Report seen;
  seen.job_kind = JobKind::build;
  seen.evidence = {{1, first_line(broken.first_error)}};
  const Group group = triage_job(seen);
  CauseRecord& cause = job_cause(run, group.title, group.category);
  cause.reasons = group.reasons;
  cause.next_action =
      group.remedy.empty() ? "Mend the error, with the brief, and check with `nightfix build`." : group.remedy;
  say("The build fails: " + first_line(broken.first_error));
  FailureRecord& failure = run.record.failures.at(0);
  failure.before = Verdict::failed;
  failure.local_error = broken.first_error;
  failure.note = first_line(broken.first_error);
  const bool is_build_job = run.record.job_kind == JobKind::build;
  if (group.category == Category::infrastructure) {
    failure.outcome = Outcome::cannot_verify;
  } else if (is_build_job && !may_be_the_reported_error(run.record.evidence, broken.first_error)) {
    failure.outcome = Outcome::cannot_verify;
    failure.note = fmt::format("The build fails here with another error than CI's.\nHere: {}\nCI: {}", failure.note,
                               failure.reported.error);
    cause.next_action = "Get the build as far as CI's error, then run the report again.";
  } else if (is_build_job && builds_on_trunk(run)) {
    failure.outcome = Outcome::fixed_on_trunk;
    failure.note = fmt::format("It builds at {} ({}).", run.record.trunk, short_hash(run.record.trunk_commit));
    cause.next_action.clear();
  } else {
    find_guilty_commit(run, broken.first_error);
    run.enter_branch();
    write_build_brief(run, broken);
    failure.outcome = Outcome::unfixed;
  }
}

}  // namespace

bool diagnose_build_job(Run& run) {
  try {
    run.build();
  } catch (const BuildFailed& broken) {
    record_broken_build(run, broken);
    return true;
  }
  if (run.record.job_kind != JobKind::build) {
    return false;
  }
  const bool has_built = !run.checkout().settings.build_command.empty();
  FailureRecord& failure = run.record.failures.at(0);
  failure.outcome = has_built ? Outcome::not_reproduced : Outcome::cannot_verify;
  failure.note = has_built ? "The build succeeds here. CI may use another compiler or other options."
                           : "A build failed, but the settings have no `build.command`.";
  return true;
}

}  // namespace nightfix
