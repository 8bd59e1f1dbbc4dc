#pragma once

#include <string_view>

#include "report/report_findings.hpp"
#include "report/report_line.hpp"

namespace nightfix {

/// The first address of a GitHub Actions run or job in the text, or nothing.
std::string_view run_url_in(std::string_view text);
/// Reads what a line says of the job as a whole: its name, outcome, address and totals.
void read_job_summary(const ReportLine& line, ReportFindings& findings);

/// "Failed: 0" is also true of a run that never started, so it counts only in a text with no word of trouble.
class QuietSuccess {
 public:
  void read(const ReportLine& line);
  bool is_shown() const { return denies_failure_ && has_run_ && !has_trouble_; }

 private:
  bool denies_failure_ = false;
  bool has_run_ = false;
  bool has_trouble_ = false;
};

}  // namespace nightfix
