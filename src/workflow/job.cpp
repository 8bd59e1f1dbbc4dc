#include "workflow/job.hpp"

#include <fmt/format.h>

#include "build/doctor.hpp"
#include "diagnose/triage.hpp"
#include "github/address.hpp"
#include "source/source_tree.hpp"
#include "util/progress.hpp"
#include "workflow/build_job.hpp"
#include "workflow/job_support.hpp"
#include "workflow/lint_job.hpp"
#include "workflow/project_linter.hpp"

namespace nightfix {
namespace {

/// A suite of more files than this may take hours, so only the files that the change touched are run.
constexpr std::size_t kSmallSuiteFiles = 30;

bool may_be(const RunRecord& record, JobKind kind) { return record.job_kind.value_or(kind) == kind; }

std::string rerun_advice(const std::string& run_url) {
  const auto address = GitHubAddress::parse(run_url);
  if (!address || address->run.empty()) {
    return "Rerun the job; on GitHub, with `gh run rerun --failed`.";
  }
  return fmt::format("Rerun the job: `gh run rerun {} --failed --repo {}`", address->run, address->repository);
}

Strings test_files_to_try(const Run& run) {
  Strings files = run.checkout().git.tracked_files();
  const auto is_no_test = [](const std::string& path) { return !is_test_file(path); };
  std::erase_if(files, is_no_test);
  if (files.size() > kSmallSuiteFiles) {
    files = files_of_change(run);
    std::erase_if(files, is_no_test);
  }
  return files;
}

bool find_failing_tests(Run& run, const Strings& files) {
  std::vector<TestRequest> requests;
  for (const std::string& file : files) {
    requests.push_back({{.file = file}});
  }
  say(fmt::format("The report names no test, so running {}", counted(files.size(), "test file")));
  std::vector<FailureRecord> failures;
  for (const TestResult& result : run.session.runner.run_files(run.build(), requests)) {
    if (result.failed()) {
      failures.push_back({.reported = {.test = result.test, .error = result.error}});
    }
  }
  if (failures.empty()) {
    return false;
  }
  run.warn("The report names no test. These are the tests that fail here, and the job may have had others.");
  run.record.failures = std::move(failures);
  run.record.causes.clear();
  run.record.is_whole_job = false;
  run.save();
  return true;
}

}  // namespace

FailureRecord job_failure(const Report& report) {
  return {.reported = {.test = {.name = report.job_kind ? name_of(*report.job_kind) : "job"},
                       .error = report.evidence.empty() ? "" : report.evidence.front().text}};
}

RunRecord advise_rerun(RunRecord record) {
  Report report;
  report.job_kind = record.job_kind;
  report.evidence = record.evidence;
  const Group group = triage_job(report);
  record.causes = {{.title = group.title,
                    .category = Category::infrastructure,
                    .reasons = group.reasons,
                    .next_action = rerun_advice(record.run_url)}};
  FailureRecord& failure = record.failures.at(0);
  failure.cause = 0;
  failure.outcome = Outcome::unfixed;
  failure.note = "The job failed around the code, not in it, so a rerun is the remedy and nothing was edited.";
  record.state = RunState::finished;
  return record;
}

Strings planned_job_steps(const Checkout& checkout, const RunRecord& record) {
  if (record.job_kind == JobKind::infra) {
    return {"Edit nothing. " + rerun_advice(record.run_url)};
  }
  Strings steps;
  if (may_be(record, JobKind::lint)) {
    const Strings linter = project_linter(checkout);
    steps.push_back(
        fmt::format("Run {} on the files that the change touched, and commit what it mends if it then passes.",
                    linter.empty() ? "that commit's linter, if it has one," : "`" + join(linter, " ") + "`"));
  }
  if (record.job_kind != JobKind::lint) {
    steps.emplace_back("Build; if that fails, find the guilty commit and write a brief.");
  }
  if (may_be(record, JobKind::test)) {
    steps.emplace_back("Run test files to find the failing tests, and go on as if the report had named them.");
  }
  return steps;
}

bool reproduce_job(Run& run) {
  run.enter_branch();
  FailureRecord& job = run.record.failures.at(0);
  if (job.outcome || (may_be(run.record, JobKind::lint) && mend_lint_job(run))) {
    return false;
  }
  require_ready(run.checkout());
  if (diagnose_build_job(run)) {
    return false;
  }
  const Strings files = test_files_to_try(run);
  if (!files.empty() && find_failing_tests(run, files)) {
    return true;
  }
  // Only a part of what the job does was tried, so finding nothing shows nothing.
  job.outcome = Outcome::cannot_verify;
  job.note = fmt::format("The report does not say what failed, and nothing fails here in {}.",
                         counted(files.size(), "test file"));
  job_cause(run, "The job's failure was not found", Category::undecided).next_action =
      "Pass the job's log as well, or set GH_TOKEN so that nightfix can fetch it.";
  return false;
}

}  // namespace nightfix
