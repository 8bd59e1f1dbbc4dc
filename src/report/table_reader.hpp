#pragma once

#include <string>
#include <vector>

#include "report/report_line.hpp"
#include "report/result_record.hpp"

namespace nightfix {

/// Reads tables in Markdown, CSV, tab-separated or lined up with spaces, wherever in a text they start.
class TableReader {
 public:
  explicit TableReader(ReportFindings& findings) : findings_(findings) {}

  /// False if the line is no header and no row with a test or a hash. `around` is the gist of the heading above.
  bool read(const ReportLine& line, Gist around, std::string_view heading);
  bool wants_next_line() const { return !header_.empty(); }
  bool is_inside_row() const { return !open_row_.empty(); }

 private:
  bool start_table(std::string_view text, std::string_view heading);
  bool read_row(const Strings& cells, const Evidence& line, Gist around);

  ReportFindings& findings_;
  std::vector<FieldLabel> header_;
  char separator_ = '|';
  std::string open_row_;  ///< A CSV row whose quoted field goes on in the next line.
};

}  // namespace nightfix
