#pragma once

#include <optional>

#include "report/failure_details.hpp"
#include "report/id_search.hpp"
#include "report/report_findings.hpp"
#include "report/report_line.hpp"

namespace nightfix {

/// Reads what test runners print: pytest with xdist and reruns, unittest, run_test.py, gtest and CTest.
class RunnerOutput {
 public:
  RunnerOutput(ReportFindings& findings, FailureDetails& details) : findings_(findings), details_(details) {}

  /// False if the line is not a runner's.
  bool read(const ReportLine& line);
  /// Only notes which test the line starts, for a crash that comes next.
  void glance(const ReportLine& line);
  /// A rerun or a repro command is due, and no literal would draw attention to it.
  bool wants_next_line() const { return lines_wanted_ > 0; }
  /// Whether the text is in a runner's output, where a test's name alone only means that it started.
  bool is_running() const { return is_running_; }
  void leave_output() { is_running_ = false; }

 private:
  bool read_banner(std::string_view text);
  bool read_traceback_header(std::string_view text);
  bool read_status_first(std::string_view text);
  bool read_test_first(std::string_view text);
  bool read_native(std::string_view text);
  bool read_final_list(std::string_view text);
  /// Of a worker, or of a whole file's process.
  bool read_death(std::string_view text);
  bool read_repro_command(std::string_view text);
  bool read_end_of_started_test(std::string_view text);

  /// `status` is a runner's word, and `rest` may be the error.
  void record(const TestId& test, std::string_view status, std::string_view rest);
  TestLedger::Index note(const TestId& test, Claim claim, std::string_view error = {});

  ReportFindings& findings_;
  FailureDetails& details_;
  const ReportLine* line_ = nullptr;
  std::optional<TestId> started_;
  std::size_t lines_wanted_ = 0;
  std::size_t list_line_ = 0;
  bool list_is_of_flaky_ = false;
  bool started_by_unittest_ = false;
  bool has_unittest_dots_ = false;  ///< Its status comes after " ...".
  bool is_running_ = false;
  bool has_workers_ = false;
  bool has_failure_ = false;
  bool in_harmless_section_ = false;  ///< pytest also prints tracebacks under RERUNS, XFAILURES and PASSES.
  bool expects_repro_ = false;
};

}  // namespace nightfix
