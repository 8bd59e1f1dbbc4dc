#pragma once

#include "github/address.hpp"
#include "github/client.hpp"
#include "report/report_reader.hpp"
#include "util/error.hpp"

namespace nightfix {

/// Reads a run's commit, its failed jobs' logs and its JUnit artifacts. Throws if the run itself cannot be had.
/// A log or an artifact that cannot is a warning.
void fetch_run(GitHubClient& github, const GitHubAddress& address, ReportReader& reader);
/// Reads an issue's or a pull request's description, or the one comment that the address names.
void fetch_issue(GitHubClient& github, const GitHubAddress& address, ReportReader& reader);

/// The report and the run that it links name different commits.
class CommitMismatch : public Error {
 public:
  using Error::Error;
};

}  // namespace nightfix
