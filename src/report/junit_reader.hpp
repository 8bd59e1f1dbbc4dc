#pragma once

#include "report/byte_stream.hpp"
#include "report/report_findings.hpp"

namespace nightfix {

/// Reads JUnit XML as a stream. A document that declares entities is refused.
void read_junit(DecodedText& xml, ReportFindings& findings);

}  // namespace nightfix
