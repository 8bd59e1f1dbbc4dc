#pragma once

#include <vector>

#include "report/report.hpp"

namespace nightfix {

/// How much may be asked of GitHub.
enum class Fetch {
  nothing,
  given_urls,  ///< Only what the user named by URL.
  the_rest,    ///< Also the logs of a run that a report points to without saying what failed.
};

/// Reads files, folders, "-" and the URLs of GitHub runs, jobs and issues into one report.
Report load_reports(const Strings& sources, const std::vector<LogPattern>& user_patterns, Fetch fetch);

}  // namespace nightfix
