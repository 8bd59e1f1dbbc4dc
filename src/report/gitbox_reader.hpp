#pragma once

#include <string>

#include "report/report_findings.hpp"
#include "report/report_line.hpp"

namespace nightfix {

/// Reads the ASF's mail about a GitHub Actions job, with its line ends or flattened by a list archive.
/// The commit message inside is kept from every other reader: what it says of tests is no result.
class GitBoxReader {
 public:
  explicit GitBoxReader(ReportFindings& findings) : findings_(findings) {}

  /// True if the line belongs to such a mail.
  bool read(const ReportLine& line);
  void close();
  bool is_open() const { return !mail_.empty(); }

 private:
  ReportFindings& findings_;
  std::string mail_;
  std::size_t first_line_ = 0;
};

}  // namespace nightfix
