#include "report/report_findings.hpp"

#include "report/vocabulary.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kEvidenceShown = 10;
constexpr std::size_t kEvidenceKept = 40;
// The scale is explained in data/rules/report-evidence.toml.
constexpr int kFailedTestScore = 80;
constexpr int kCauseScore = 30;
constexpr int kShownScore = 10;

/// Takes out what a text's own later lines took back.
void drop_recovered(ReportFindings& text) {
  const std::vector<TestId>& recovered = text.recovered = text.tests.recovered();
  text.stated_failures -= std::min(text.stated_failures, recovered.size());
  if (recovered.empty()) {
    return;
  }
  const bool all_recovered = text.says_passed && text.stated_failures == 0 && !text.tests.has_failures();
  std::erase_if(text.evidence, [&](const ScoredLine& scored) {
    return (all_recovered && scored.kind == JobKind::test) ||
           std::any_of(recovered.begin(), recovered.end(),
                       [&](const TestId& test) { return !test.name.empty() && contains(scored.line.text, test.name); });
  });
}

std::optional<JobKind> kind_by_evidence(const std::vector<ScoredLine>& evidence, int least_score) {
  const auto found = std::find_if(evidence.begin(), evidence.end(),
                                  [&](const ScoredLine& scored) { return scored.kind && scored.score >= least_score; });
  return found == evidence.end() ? std::nullopt : found->kind;
}

}  // namespace

Evidence quoted_line(std::size_t number, std::string_view text) { return {number, shorten(trim(text), 500)}; }

void ReportFindings::add_evidence(ScoredLine scored) {
  const auto place = std::find_if(evidence.begin(), evidence.end(), [&](auto& kept) {
    return kept.score < scored.score + (scored.prefers_last ? 1 : 0);
  });
  const auto repeats = [&](const ScoredLine& kept) { return kept.line.text == scored.line.text; };
  if (static_cast<std::size_t>(place - evidence.begin()) >= kEvidenceKept ||
      std::any_of(evidence.begin(), place, repeats)) {
    return;
  }
  const auto inserted = evidence.insert(place, scored);
  evidence.erase(std::remove_if(inserted + 1, evidence.end(), repeats), evidence.end());
  evidence.resize(std::min(evidence.size(), kEvidenceKept));
}

void ReportFindings::add_failed_job(std::string_view name, Directness how) {
  says_failed = true;
  if (const auto kind = kind_of_job(name)) {
    job_kind.offer(name_of(*kind), how);
  }
}

void ReportFindings::add_passed_job(std::string_view name) {
  says_passed = true;
  other_job_passed = kind_of_job(name).value_or(JobKind::test) != JobKind::test;
}

BestValue& ReportFindings::commit_of(std::string_view repository) {
  return says("ops_repository_name", repository) ? ops_commit : commit;
}

std::optional<JobKind> ReportFindings::kind_of_cause() const { return kind_by_evidence(evidence, kCauseScore); }

bool ReportFindings::knows_cause() const { return tests.has_failures() || kind_of_cause(); }

void ReportFindings::take_back_failure() {
  says_failed = false;
  says_passed = true;
  stated_failures = 0;
  evidence.clear();
}

void ReportFindings::absorb(ReportFindings text) {
  drop_recovered(text);
  recovered.insert(recovered.end(), text.recovered.begin(), text.recovered.end());
  tests.absorb(std::move(text.tests));
  const std::string& other = text.commit.value;
  if (std::min(commit.directness, text.commit.directness) >= Directness::printed && !commit.value.starts_with(other) &&
      !other.starts_with(commit.value)) {
    add_once(warnings, "the reports name different commits, " + commit.value + " and " + other);
  }
  for (const auto field : {&ReportFindings::commit, &ReportFindings::ops_commit, &ReportFindings::last_good,
                           &ReportFindings::date, &ReportFindings::run_url, &ReportFindings::job_kind}) {
    (this->*field).offer((text.*field).value, (text.*field).directness);
  }
  for (ScoredLine& scored : text.evidence) {
    add_evidence(std::move(scored));
  }
  stated_failures = std::max(stated_failures, text.stated_failures);
  says_failed = says_failed || text.says_failed;
  says_passed = says_passed || text.says_passed;
  other_job_passed = other_job_passed || text.other_job_passed;
  for (const std::string& warning : text.warnings) {
    add_once(warnings, warning);
  }
}

std::optional<Report> ReportFindings::conclude() && {
  Report report{.commit = commit.value,
                .ops_commit = ops_commit.value,
                .last_good = last_good.value,
                .date = date.value,
                .run_url = run_url.value,
                .job_kind = {},
                .tests = {},
                .evidence = {},
                .warnings = std::move(warnings)};
  const bool has_evidence = !evidence.empty() && evidence.front().score >= kShownScore;
  const bool is_red = says_failed || has_evidence || stated_failures > 0;
  std::optional<JobKind> kind = kind_of_cause();
  kind = kind ? kind : named<JobKind>(job_kind.value);
  kind = kind ? kind : kind_by_evidence(evidence, 0);

  const bool may_be_tests = kind.value_or(JobKind::test) == JobKind::test;
  for (Sighting& seen : tests.take_failures(is_red && may_be_tests)) {
    if (!may_be_tests && seen.failure.test.name.empty() && seen.claim <= Claim::bare) {
      continue;  // Linters and compilers print the names of test files too.
    }
    if (report.tests.size() < kEvidenceShown && !seen.line.text.empty()) {
      // "This file failed" only repeats what an exception or a timeout above it has said.
      const bool is_wrapper = seen.line.text.ends_with("failed!");
      add_evidence({.line = seen.line, .score = is_wrapper ? kCauseScore - 1 : kFailedTestScore});
    }
    report.tests.push_back(std::move(seen.failure));
  }
  for (const ScoredLine& scored : evidence) {
    if (scored.score >= kShownScore && report.evidence.size() < kEvidenceShown) {
      report.evidence.push_back(scored.line);
    }
  }
  if (stated_failures > report.tests.size()) {
    report.warnings.push_back("the report states " + counted(stated_failures, "failure") + " but lists " +
                              std::to_string(report.tests.size()));
  }

  if (!report.tests.empty()) {
    report.job_kind = JobKind::test;
  } else if (!is_red && says_passed) {
    report.job_kind = JobKind::none;
    report.is_of_other_job = other_job_passed;
    // The commit that a green report calls good is the one that it is about.
    report.commit = report.commit.empty() ? std::exchange(report.last_good, "") : report.commit;
  } else if (has_evidence || stated_failures > 0 || !report.run_url.empty() ||
             (is_red && (kind || !report.commit.empty()))) {
    report.job_kind = !kind && stated_failures > 0 ? JobKind::test : kind;
  } else {
    return std::nullopt;
  }
  for (const FailedJob& job : failed_jobs) {
    if (job.kind != report.job_kind) {
      report.other_failed_jobs.push_back("The job \"" + shorten(job.name, 100) + "\" failed in another way (" +
                                         name_of(job.kind) + "). Take it up with `nightfix run " + job.url + "`.");
    }
  }
  return report;
}

}  // namespace nightfix
