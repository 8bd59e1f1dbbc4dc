#include "report/text_reader.hpp"

#include "report/dates.hpp"
#include "report/gitbox_reader.hpp"
#include "report/hashes.hpp"
#include "report/html_text.hpp"
#include "report/job_summary.hpp"
#include "report/limits.hpp"
#include "report/line_scanner.hpp"
#include "report/list_reader.hpp"
#include "report/prose_reader.hpp"
#include "report/runner_output.hpp"
#include "report/table_reader.hpp"

namespace nightfix {
namespace {

/// People's own words are at the start of a text, and there every line is read.
constexpr std::size_t kBytesReadInFull = 64 * report_limits::kKiB;
constexpr std::size_t kLongestLogLine = 4096;
constexpr std::size_t kLargestPastedTable = 2 * report_limits::kMiB;
constexpr std::size_t kLongestEcho = 2000;

/// Cleans each line and offers it to the reader of each format in turn.
class TextReader : public LineConsumer {
 public:
  TextReader(EvidenceRules& rules, ReportFindings& findings) : rules_(rules), findings_(findings) {}

  void take(std::size_t number, std::string_view line) override {
    const std::size_t size = line.size() + 1;
    // A progress bar redraws itself after a bare carriage return.
    do {
      const std::string_view part = line.substr(0, line.find('\r'));
      line.remove_prefix(std::min(line.size(), part.size() + 1));
      gather_html_table(ReportLine::cleaned(number, part));
    } while (!line.empty() && line != "\r");
    bytes_read_ += size;
  }

  void take_last_skipped(std::size_t number, std::string_view line) override {
    lists_.close();
    details_.close();
    line_above_.clear();
    if (echo_lines_left_ == 0) {
      runner_.glance(ReportLine::cleaned(number, line));
    }
  }

  bool wants_next_line() const override {
    return bytes_read_ < kBytesReadInFull || details_.is_open() || runner_.wants_next_line() ||
           lists_.wants_next_line() || tables_.wants_next_line() || gitbox_.is_open() || !html_table_.empty() ||
           rules_.needs_every_line() || contains(line_above_, "git log -1");
  }

  void take_title(std::string_view title) { read(ReportLine::cleaned(1, "Subject: " + std::string(title))); }

  void finish() {
    flush_html_table(false);
    gitbox_.close();
    lists_.close();
    details_.finish();
    if (bytes_read_ < kBytesReadInFull && quiet_success_.is_shown() && findings_.tests.empty()) {
      findings_.says_passed = true;
    }
    if (findings_.has_withdrawn && !findings_.tests.has_failures() &&
        findings_.kind_of_cause().value_or(JobKind::test) == JobKind::test) {
      findings_.take_back_failure();
    }
  }

 private:
  /// A spreadsheet pasted into Markdown arrives as an HTML table.
  void gather_html_table(ReportLine line) {
    if (html_table_.empty() && (!trim(line.text).starts_with("<table") || bytes_read_ >= kBytesReadInFull)) {
      read(std::move(line));
      return;
    }
    table_start_ = html_table_.empty() ? line.number : table_start_;
    html_table_.append(line.text).push_back('\n');
    const bool is_closed = contains(line.text, "</table>");
    if (is_closed || html_table_.size() > kLargestPastedTable) {
      flush_html_table(is_closed);
    }
  }

  void flush_html_table(bool is_closed) {
    const std::string table = std::exchange(html_table_, "");
    for (const std::string& row : lines_of(is_closed ? text_of_html(table) : table)) {
      read(ReportLine::cleaned(table_start_++, row));
    }
  }

  /// Whether the line is a workflow's own script or a commit message. Both speak of errors that did not happen.
  bool is_echo(const ReportLine& line) {
    if (echo_lines_left_ > 0) {
      const bool ended = echo_is_indented_
                             ? !line.text.empty() && !line.text.starts_with(' ') && !line.text.starts_with("Date:")
                             : says("end_of_script", line.text);
      echo_lines_left_ = ended ? 0 : echo_lines_left_ - 1;
      if (!ended) {
        return true;
      }
    }
    if (line.text == "##[endgroup]") {
      return true;
    }
    echo_is_indented_ = bytes_read_ < kBytesReadInFull && says("start_of_commit_message", line.text);
    if (echo_is_indented_ || line.text.starts_with("##[group]Run ")) {
      echo_lines_left_ = kLongestEcho;
    }
    return echo_lines_left_ > 0;
  }

  void mark_title(ReportLine& line) {
    static const TextPattern kSubject(R"(^\**(?i:subject|title)\**:\** *)");
    if (std::string_view rest = line.text; bytes_read_ < kBytesReadInFull && kSubject.consume(rest)) {
      line.text = std::string(rest);
      line.is_title = true;
    } else if (!has_title_ && !line.text.empty() && !says("mail_header", line.text)) {
      line.is_title = line.timestamp.empty() &&
                      (line.text.starts_with('#') || (!says("not_a_title", line.text) && !test_at_start(line.text)));
      has_title_ = true;
    }
    has_title_ = has_title_ || line.is_title;
  }

  void read_hashes_of(const ReportLine& line) {
    // People add their own words after pasted output, in a new paragraph.
    in_paragraph_ = (in_paragraph_ || line_above_.empty()) && !line.text.starts_with(' ');
    const bool in_output = (runner_.is_running() || details_.is_open()) && !in_paragraph_;
    if (!line.timestamp.empty() || in_output || says("exception", line.text) || bytes_read_ >= kBytesReadInFull) {
      read_logged_hashes(line.text, line_above_, findings_);
      return;
    }
    const std::string plain = without_markup(line.text);
    if (read_hashes(plain, (line.is_title ? "title " : "") + hash_heading_, findings_) || plain.empty()) {
      hash_heading_ = says("good_commit", hash_heading_) && plain.empty() && has_hash_below_ ? "" : hash_heading_;
      has_hash_below_ = has_hash_below_ || !plain.empty();
    } else if (!trim(line.text).starts_with("```")) {
      hash_heading_ = says("short_heading", plain) && !line.is_title ? plain : "";
      has_hash_below_ = false;
    }
  }

  bool read_disabled_title(const ReportLine& line) {
    static const TextPattern kDisabled(R"(^[#\s]*(?:(?:Re|Fwd?): *)*(?:\[[^\]]*\] *)*DISABLED +)");
    std::string_view rest = line.text;
    const auto found = kDisabled.consume(rest) ? test_at_start(rest) : std::nullopt;
    if (found) {
      findings_.tests.note({.failure = {.test = found->test},
                            .claim = line.is_title ? Claim::subject : Claim::certain,
                            .line = quoted_line(line.number, line.text)});
    }
    return found.has_value();
  }

  void read_tests(const ReportLine& line) {
    if (line.text.starts_with("```") || line.text.starts_with("##") || line.text.starts_with("</details")) {
      runner_.leave_output();
    }
    if (!tables_.is_inside_row() && runner_.read(line)) {
      in_paragraph_ = false;
      lists_.close();
      return;
    }
    if (details_.claims(line)) {
      return;
    }
    if (tables_.read(line, lists_.gist(), hash_heading_)) {
      details_.close();
      return;
    }
    read_hashes_of(line);
    read_links(line.text, findings_);
    if (!read_disabled_title(line) && !lists_.read(line, runner_.is_running() || !line.timestamp.empty())) {
      details_.read(line);
    }
  }

  /// A traceback's frames are most of what is read in a log with many failures, and tell no other reader anything.
  bool read_frame(const ReportLine& line) {
    const bool is_frame = details_.is_open() && line.text.starts_with("  ") &&
                          (std::exchange(after_frame_, false) || line.text.starts_with("  File \""));
    after_frame_ = is_frame && line.text.starts_with("  File \"");
    return is_frame && details_.claims(line);
  }

  void read(ReportLine line) {
    if (read_frame(line)) {
      return;
    }
    if (gitbox_.read(line)) {
      has_title_ = true;
      return;
    }
    if (bytes_read_ >= kBytesReadInFull && echo_lines_left_ == 0 && line.text.ends_with("%]") &&
        contains(line.text, " PASSED") && runner_.read(line)) {
      return;
    }
    if (is_echo(line)) {
      return;
    }
    mark_title(line);
    read_date(line, findings_);
    if (bytes_read_ >= kBytesReadInFull && line.text.size() > kLongestLogLine &&
        !contains(line.text.substr(0, 80), "ail") && !runner_.wants_next_line()) {
      line.text.resize(kLongestLogLine);  // A command or a tensor, unless it starts as a list of failures does.
    }
    remove_struck(line, in_stroke_, findings_);
    rules_.read(line, findings_);
    read_job_summary(line, findings_);
    if (bytes_read_ < kBytesReadInFull) {
      quiet_success_.read(line);
    }
    read_tests(line);
    line_above_ = std::move(line.text);
  }

  EvidenceRules& rules_;
  ReportFindings& findings_;
  FailureDetails details_{findings_.tests};
  RunnerOutput runner_{findings_, details_};
  ListReader lists_{findings_, details_};
  TableReader tables_{findings_};
  GitBoxReader gitbox_{findings_};
  QuietSuccess quiet_success_;

  std::size_t bytes_read_ = 0;
  std::size_t table_start_ = 0;
  std::string line_above_;
  std::string html_table_;
  std::string hash_heading_;
  std::size_t echo_lines_left_ = 0;
  bool echo_is_indented_ = false;
  bool has_hash_below_ = false;
  bool has_title_ = false;
  bool in_stroke_ = false;
  bool after_frame_ = false;
  bool in_paragraph_ = false;
};

}  // namespace

void read_report_text(ByteStream& text, std::string_view title, EvidenceRules& rules, ReportFindings& findings) {
  TextReader reader(rules, findings);
  if (!title.empty()) {
    reader.take_title(title);
  }
  scan_lines(text, rules.literals(), reader);
  reader.finish();
}

}  // namespace nightfix
