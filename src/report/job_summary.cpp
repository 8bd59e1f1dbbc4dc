#include "report/job_summary.hpp"

#include "report/vocabulary.hpp"

namespace nightfix {
namespace {

std::size_t failures_stated_in(std::string_view text) {
  std::size_t count = 0;
  while (const auto stated = report_words("failure_count").consume(text)) {
    count = std::max(count, number_in(first_group(*stated)));
  }
  return count;
}

void note_success(ReportFindings& findings) {
  findings.says_passed = true;
  if (findings.stated_failures == 0 && !findings.says_failed) {
    // Passing tests print exceptions and retried downloads too.
    std::erase_if(findings.evidence, [](const ScoredLine& scored) { return scored.score >= 30 && scored.score < 50; });
  }
}

void read_title(const ReportLine& line, ReportFindings& findings) {
  static const TextPattern kGitHubSubject(
      R"([Rr]un (failed|cancelled|succeeded)[^:]*: (.*?) - .*\(([0-9a-f]{7,40})\)$)");
  if (const auto subject = kGitHubSubject.find(line.text)) {
    findings.commit_of(line.text.substr(0, line.text.find(']'))).offer((*subject)[3], Directness::header);
    if ((*subject)[1] == "succeeded") {
      findings.add_passed_job((*subject)[2]);
    } else {
      // The job that failed says more than its workflow, though a linter's only job is often called "build".
      const std::string_view name = (*subject)[(*subject)[1] == "failed" ? 2 : 1];
      const bool is_whole_story = (*subject)[1] != "failed" || kind_of_job(name) == JobKind::lint;
      findings.add_failed_job(name, is_whole_story ? Directness::header : Directness::labelled);
      findings.add_evidence({.line = quoted_line(line.number, line.text), .score = 20});
    }
  } else if (gist_of(line.text) == Gist::failing) {
    findings.add_failed_job(line.text, Directness::labelled);
  } else if (says("green_title", line.text)) {
    note_success(findings);
  }
}

}  // namespace

std::string_view run_url_in(std::string_view text) {
  static const TextPattern kRun(R"(https?://[\w.\-:]+/[\w.\-]+/[\w.\-]+/actions/runs/\d+(?:/attempts/\d+|/job/\d+)?)");
  const auto url = contains(text, "/actions/runs/") ? kRun.find(text) : std::nullopt;
  return url ? (*url)[0] : std::string_view();
}

void read_job_summary(const ReportLine& line, ReportFindings& findings) {
  if (const std::string_view url = run_url_in(line.text); !url.empty() && !says("surely_good_commit", line.text)) {
    findings.run_url.offer(url, line.timestamp.empty() ? Directness::labelled : Directness::incidental);
  }
  if (!says("summary", line.text) && !line.is_title) {
    return;
  }
  const std::string plain = without_markup(line.text);
  const std::size_t stated = failures_stated_in(plain);
  findings.stated_failures = std::max(findings.stated_failures, stated);
  if (line.is_title) {
    read_title(line, findings);
  }
  if (const auto job = line.timestamp.empty() ? report_words("failed_job").find(plain) : std::nullopt;
      job && gist_of(plain) != Gist::passing) {
    findings.add_failed_job(first_group(*job), Directness::explicit_);
  } else if (stated == 0 && says("green", plain) && !says("not_green", plain)) {
    note_success(findings);
  }
}

void QuietSuccess::read(const ReportLine& line) {
  if (has_trouble_ || line.text.empty()) {
    return;
  }
  const std::string plain = without_markup(line.text);
  denies_failure_ = denies_failure_ || says("quietly_green", plain);
  has_run_ = has_run_ || says("tests_have_run", plain);
  const std::string rest = report_words("no_failure").replaced(plain, " ");
  has_trouble_ = says("failing", rest) || says("trouble", rest);
}

}  // namespace nightfix
