#pragma once

#include "report/byte_stream.hpp"
#include "report/evidence_rules.hpp"
#include "report/report_findings.hpp"

namespace nightfix {

/// Reads JSON values, one or one a line, by what their keys say. What follows the last one is read as text.
void read_json_results(ByteStream& text, EvidenceRules& rules, ReportFindings& findings);

}  // namespace nightfix
