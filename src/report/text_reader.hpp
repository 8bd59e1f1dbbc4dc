#pragma once

#include "report/byte_stream.hpp"
#include "report/evidence_rules.hpp"
#include "report/report_findings.hpp"

namespace nightfix {

/// Reads a log, a mail's body, an issue or a list. `title` is a subject that stands outside the text.
void read_report_text(ByteStream& text, std::string_view title, EvidenceRules& rules, ReportFindings& findings);

}  // namespace nightfix
