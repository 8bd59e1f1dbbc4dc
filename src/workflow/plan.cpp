#include "workflow/plan.hpp"

#include <fmt/format.h>

#include <set>

#include "checkout/remote.hpp"
#include "util/progress.hpp"
#include "util/secrets.hpp"
#include "workflow/job.hpp"
#include "workflow/record_store.hpp"

namespace nightfix {
namespace {

std::string wanted_revision(const Checkout& checkout, const Report& report, const RunOptions& options) {
  // A job of torch-xpu-ops itself names only that repository's commit, and is mended in a checkout of it.
  const bool is_of_ops =
      report.tests.empty() && (checkout.settings.nested_pin.empty() || report.job_kind == JobKind::lint);
  for (const std::string& revision :
       {options.at, report.commit, is_of_ops ? report.ops_commit : "", checkout.trunk()}) {
    if (!revision.empty()) {
      return revision;
    }
  }
  return "HEAD";
}

std::string unused_branch_name(const Checkout& checkout, const std::string& stem) {
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::any_of(checkout.repositories(), [&](const auto& entry) {
      return !entry.first.output({"for-each-ref", "refs/heads/" + name}).empty();
    });
  };
  std::string name = stem;
  for (int number = 2; is_taken(name); ++number) {
    name = fmt::format("{}-{}", stem, number);
  }
  return name;
}

/// Holds the hash only if the report gave one: a report that means "trunk" is the same report after trunk moves.
std::string key_of(const RunRecord& record, bool names_commit) {
  std::set<std::string> tests;
  for (const FailureRecord& failure : record.failures) {
    tests.insert(failure.reported.test.text());
  }
  return digest(fmt::format("{} {} {} {}", names_commit ? record.commit : record.date, record.ops_commit,
                            name_of(record.job_kind.value_or(JobKind::test)), fmt::join(tests, " ")));
}

void locate_run(const Checkout& checkout, const std::string& commit, RunRecord& record) {
  record.commit = record.base = commit;
  record.trunk = checkout.trunk();
  record.trunk_commit = checkout.git.resolve(record.trunk).value_or("");
  if (record.trunk_commit.empty() && !record.trunk.empty()) {
    throw Error(fmt::format("there is no trunk `{}` in this repository", record.trunk),
                "Correct `trunk` in the settings.");
  }
  record.branch = unused_branch_name(checkout, "fix-" + replace_all(record.date, "-", ""));
  record.origin = checkout.git.position();
  if (!checkout.settings.nested_path.empty()) {
    record.nested_name = fs::path(checkout.settings.nested_path).filename();
  }
  if (const auto nested = checkout.nested()) {
    record.nested_origin = nested->position();
  }
}

std::string find_commit(const Git& repository, const std::string& revision, const std::string& remote, bool trust) {
  const auto commit = obtain_commit(repository, revision, remote);
  if (!commit) {
    throw Error(
        fmt::format("the repository at {} has no commit {}, and cannot fetch one", repository.root().string(),
                    shorten(revision, 60)),
        "Check that the report is for this project and that the remote is reachable, or name a commit with --at.");
  }
  if (!trust) {
    require_trusted(repository, *commit);
  }
  return *commit;
}

/// `undo` goes back to where the user was, not to where an earlier run left the checkout.
void inherit_origin(const std::optional<RunRecord>& earlier, RunRecord& record) {
  if (earlier && earlier->state != RunState::undone &&
      (record.origin.branch == earlier->branch
           ? record.branch == earlier->branch || earlier->state == RunState::unfinished
           : record.origin.branch.empty() && earlier->state == RunState::unfinished)) {
    record.origin = earlier->origin;
    record.nested_origin = earlier->nested_origin;
  }
}

}  // namespace

RunRecord record_of(const Report& report) {
  RunRecord record;
  record.date = report.date.empty() ? now_text("%Y-%m-%d") : report.date;
  record.started = now_text("%Y-%m-%d %H:%M:%S");
  record.run_url = report.run_url;
  record.job_kind = report.job_kind;
  record.evidence = report.evidence;
  record.warnings = report.warnings;
  std::ranges::copy(report.other_failed_jobs, std::back_inserter(record.warnings));
  record.other_failed_jobs = report.other_failed_jobs.size();
  for (const FailedTest& failed : report.tests) {
    record.failures.push_back({.reported = failed});
  }
  record.is_whole_job = report.tests.empty() && report.job_kind != JobKind::none;
  if (record.is_whole_job) {
    record.failures.push_back(job_failure(report));
  }
  // A log that was saved on this machine can hold its secrets.
  for (Evidence& line : record.evidence) {
    line.text = without_secrets(line.text);
  }
  for (FailureRecord& failure : record.failures) {
    failure.reported.error = without_secrets(failure.reported.error);
    failure.reported.traceback = without_secrets(failure.reported.traceback);
  }
  return record;
}

RunRecord plan_run(Session& session, const Report& report, const RunOptions& options) {
  const Checkout& checkout = session.checkout;
  checkout.environment();  // Learns the env file's secrets.
  RunRecord record = record_of(report);
  for (FailureRecord& failure : record.failures) {
    std::erase_if(failure.reported.variables,
                  [&](const auto& variable) { return !matches_any(variable.first, checkout.settings.test_switches); });
  }
  const std::string remote = trunk_remote(checkout);
  if (!fetch_remote(checkout.git, remote)) {
    record.warnings.emplace_back("The remote could not be reached, so trunk may be out of date.");
  }
  const std::string revision = wanted_revision(checkout, report, options);
  const std::string commit = commit_behind_nightly(checkout, find_commit(checkout.git, revision, remote, true));
  if (!options.trust_commit && commit != checkout.git.head()) {
    require_trusted(checkout.git, commit);
  }
  locate_run(checkout, commit, record);
  if (!report.ops_commit.empty() && options.at.empty() && !checkout.settings.nested_pin.empty()) {
    // Before the first build there is no clone to ask, and the build's own clone has only the remote's branches.
    const auto nested = checkout.nested();
    record.ops_commit = record.nested_base =
        nested ? find_commit(*nested, report.ops_commit, "origin", options.trust_commit) : report.ops_commit;
  }
  if (const auto good =
          report.last_good.empty() ? std::nullopt : obtain_commit(checkout.git, report.last_good, remote)) {
    record.last_good = commit_behind_nightly(checkout, *good);
  }
  record.report_key = key_of(record, !options.at.empty() || !report.commit.empty());

  const std::vector<RunRecord> recent = recent_records(session.journal);
  const auto same = std::ranges::find(recent, record.report_key, &RunRecord::report_key);
  if (same != recent.end() && checkout.git.resolve("refs/heads/" + same->branch)) {
    say(fmt::format("This report was run before; going on with the branch {}", same->branch));
    const RunRecord fresh = std::exchange(record, *same);
    record.trunk_commit = fresh.trunk_commit;
    record.origin = fresh.origin;
    record.nested_origin = fresh.nested_origin;
    record.warnings = fresh.warnings;
    record.other_failed_jobs = fresh.other_failed_jobs;
    record.builds = 0;
    record.seconds.clear();
  }
  inherit_origin(current_record(session.journal), record);
  return record;
}

RunRecord preview_run(const Checkout& checkout, const Report& report, const RunOptions& options) {
  RunRecord record = record_of(report);
  const std::string revision = wanted_revision(checkout, report, options);
  locate_run(checkout, checkout.git.resolve(revision).value_or(revision), record);
  record.ops_commit = options.at.empty() ? report.ops_commit : "";
  return record;
}

RunRecord run_without_report(const Checkout& checkout) {
  Report nothing;
  nothing.job_kind = JobKind::none;
  RunRecord record = preview_run(checkout, nothing, {.at = "HEAD"});
  record.job_kind = JobKind::test;
  return record;
}

}  // namespace nightfix
