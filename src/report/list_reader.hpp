#pragma once

#include <optional>
#include <string_view>

#include "report/failure_details.hpp"
#include "report/heading_outline.hpp"
#include "report/id_search.hpp"
#include "report/report_line.hpp"
#include "report/result_record.hpp"
#include "report/sentence_reader.hpp"

namespace nightfix {

/// Reads what people and bots write: lists and checklists under headings, groups by file, forms and sentences.
class ListReader {
 public:
  ListReader(ReportFindings& findings, FailureDetails& details) : findings_(findings), details_(details) {}

  /// True if the line is an item or a field. `in_log` says that a name alone is no claim of failure here.
  bool read(const ReportLine& line, bool in_log);
  /// Ends the list, and the reach of its heading.
  void close();

  Gist gist() const { return gist_; }
  bool wants_next_line() const { return lines_wanted_ > 0; }

 private:
  struct Item {
    std::string_view text;  ///< After the bullet and the status in front.
    Gist status = Gist::neutral;
    bool has_bullet = false;
    bool is_ticked = false;
  };

  static Item item_of(std::string_view text);
  bool read_field(std::string_view text, const ReportLine& line);
  bool read_item(const Item& item, const ReportLine& line, bool in_log);
  bool read_labelled_item(const Item& item, const ReportLine& line);
  bool read_worded_item(const Item& item, const ReportLine& line);
  bool read_other_line(const Item& item, std::string_view text, const ReportLine& line, bool in_log);
  void read_heading(std::string_view text, const ReportLine& line, bool in_log, bool names_only_a_file = false);
  bool starts_paragraph(const ReportLine& line) const;
  void end_list();
  void enter_group(Sighting group, Gist gist);
  void flush_group();
  void flush_form();
  TestId in_group(TestId test);

  ReportFindings& findings_;
  FailureDetails& details_;
  SentenceReader sentences_{findings_};
  HeadingOutline outline_;
  Gist gist_ = Gist::neutral;
  bool has_items_ = false;  ///< Since the heading.
  bool after_blank_ = false;
  std::size_t lines_wanted_ = 0;
  /// The file or class that heads the names below it. With no names below, it is itself the failure.
  TestId group_;
  std::optional<std::pair<Sighting, Gist>> empty_group_;
  std::vector<RecordField> form_;
  Evidence form_line_;
};

}  // namespace nightfix
