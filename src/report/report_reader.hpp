#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "report/byte_stream.hpp"
#include "report/evidence_rules.hpp"
#include "report/report_findings.hpp"

namespace nightfix {

/// Reads any number of inputs into one report. It tells containers and formats by their content, never their names.
class ReportReader {
 public:
  explicit ReportReader(const std::vector<LogPattern>& user_patterns = {})
      : rules_(std::make_shared<EvidenceRules>(user_patterns)) {}
  explicit ReportReader(std::shared_ptr<EvidenceRules> rules) : rules_(std::move(rules)) {}

  /// One with the same rules that has read nothing.
  ReportReader another() const { return ReportReader(rules_); }
  /// A file, a folder or "-".
  void read_path(const std::string& source);
  void read_bytes(std::string_view bytes);
  /// UTF-8 text under a title, such as a mail's body. Returns whether it named any test.
  bool read_text(std::string_view title, std::string_view body);
  /// Only the JUnit files in an artifact, whose other files may list tests for any reason. They also record
  /// failures that a retry undid, so what the logs read so far call flaky is left out.
  void read_junit_in(const std::string& artifact);
  /// For a caller that knows more than the text says.
  ReportFindings& findings() { return findings_; }
  /// Nothing if neither a failure nor a success was recognised.
  std::optional<Report> conclude() && { return std::move(findings_).conclude(); }
  /// Throws an error that says what was looked for in `sources`, if nothing was recognised.
  Report report_on(const std::string& sources) &&;

 private:
  void read_file(const std::string& path);
  void read_any(ByteStream& bytes, std::size_t depth);
  void read_members(ByteStream& archive, std::size_t depth);
  void read_mail_parts(ByteStream& mail, std::size_t depth);

  std::shared_ptr<EvidenceRules> rules_;
  ReportFindings findings_;
  std::size_t stored_bytes_ = 0;
  std::size_t expanded_bytes_ = 0;
  std::size_t members_ = 0;
  bool reads_only_junit_ = false;
};

}  // namespace nightfix
