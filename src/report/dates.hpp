#pragma once

#include <string>
#include <string_view>

#include "report/report_findings.hpp"
#include "report/report_line.hpp"

namespace nightfix {

/// The first date in the text as YYYY-MM-DD. Empty if there is none, or if day and month could be either way round.
std::string date_in(std::string_view text);
/// From a timestamp, a title or a line that is labelled as the date.
void read_date(const ReportLine& line, ReportFindings& findings);

}  // namespace nightfix
