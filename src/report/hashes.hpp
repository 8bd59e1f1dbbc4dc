#pragma once

#include <string_view>

#include "report/report_findings.hpp"

namespace nightfix {

/// Gives each commit hash in the text the role that the words around it say. `context` is a label that stands
/// elsewhere: a column's header, a key, the line above. False if the text holds no hash.
bool read_hashes(std::string_view text, std::string_view context, ReportFindings& findings);
/// For a log, where most hexadecimal words are something else: takes only what known tools print.
void read_logged_hashes(std::string_view text, std::string_view line_above, ReportFindings& findings);

}  // namespace nightfix
