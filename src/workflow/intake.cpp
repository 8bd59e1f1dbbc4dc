#include "workflow/intake.hpp"

#include <fmt/format.h>

#include "github/fetch_reports.hpp"
#include "report/job_summary.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

bool is_url(const std::string& source) { return source.starts_with("https://") || source.starts_with("http://"); }

GitHubAddress address_to_fetch(const std::string& url, Fetch fetch) {
  const auto address = GitHubAddress::parse(url);
  if (!address) {
    throw Error(shorten(url, 200) + " is not the URL of a GitHub run, job or issue",
                "Download the report and pass the file.");
  }
  if (fetch == Fetch::nothing) {
    throw Error("--offline forbids fetching " + url, "Leave out --offline, or pass the log as a file.");
  }
  return *address;
}

/// Without the log, the report still gives the commit and the job, and the failure can be reproduced here.
void fetch_linked_run(GitHubClient& github, ReportReader& reader) {
  ReportFindings& findings = reader.findings();
  const auto address = GitHubAddress::parse(findings.run_url.value);
  if (!address || findings.knows_cause() || (findings.says_passed && !findings.says_failed)) {
    return;
  }
  try {
    fetch_run(github, *address, reader);
  } catch (const CommitMismatch&) {
    throw;
  } catch (const Error& error) {
    findings.warnings.push_back(fmt::format("The run could not be read: {}. {}", error.what(), error.next_step()));
  }
}

}  // namespace

Report load_reports(const Strings& sources, const std::vector<LogPattern>& user_patterns, Fetch fetch) {
  ReportReader reader(user_patterns);
  GitHubClient github;
  bool has_fetched_run = false;
  for (const std::string& source : sources) {
    if (!is_url(source)) {
      reader.read_path(source);
      continue;
    }
    const ActivityTimer timer("fetch");
    const GitHubAddress address = address_to_fetch(source, fetch);
    if (address.run.empty()) {
      fetch_issue(github, address, reader);
    } else {
      reader.findings().run_url.offer(run_url_in(source), Directness::header);
      fetch_run(github, address, reader);
      has_fetched_run = true;
    }
  }
  if (!has_fetched_run && (fetch == Fetch::the_rest || std::ranges::all_of(sources, is_url))) {
    const ActivityTimer timer("fetch");
    fetch_linked_run(github, reader);
  }
  return std::move(reader).report_on(join(sources, ", "));
}

}  // namespace nightfix
