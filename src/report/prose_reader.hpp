#pragma once

#include <string_view>

#include "report/id_search.hpp"
#include "report/report_findings.hpp"
#include "report/report_line.hpp"

namespace nightfix {

/// Notes the tests that a pytest or python command selects. False if the text is no such command.
bool read_test_command(std::string_view text, Claim claim, ReportFindings& findings);
/// A link to a dashboard can hold a test's file, percent-encoded.
void read_links(std::string_view text, ReportFindings& findings);
/// Withdraws the tests that are struck through, and takes them out of the line.
/// `inside` says that a stroke is open, before the line and after it.
void remove_struck(ReportLine& line, bool& inside, ReportFindings& findings);

}  // namespace nightfix
