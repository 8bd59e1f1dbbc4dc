#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "report/id_search.hpp"
#include "report/report_findings.hpp"
#include "report/report_line.hpp"

namespace nightfix {

/// Notes the tests in people's sentences, each by what its own clause says of it. A mail's sentences are wrapped,
/// so a line that breaks off is held until its end has come.
class SentenceReader {
 public:
  explicit SentenceReader(ReportFindings& findings) : findings_(findings) {}

  /// `text` is the line without markup.
  void read(std::string_view text, const ReportLine& line);
  /// True if the line is taken as the rest of the one before it.
  bool continue_with(std::string_view text, const ReportLine& line);
  /// Reads the line that is held.
  void flush();
  /// A reply that calls a test fixed outranks the mail that it quotes.
  void remember_if_fixed(const TestId& test, std::string_view remark);

 private:
  void read_whole(const ReportLine& sentence);
  void withdraw_fixed();

  ReportFindings& findings_;
  std::optional<ReportLine> held_;
  std::size_t last_number_ = 0;
  std::vector<TestId> called_fixed_;
  bool in_earlier_mail_ = false;
};

/// The tests that a line of words names. Source code, diagnostics and exceptions hold mere identifiers.
std::vector<FoundTest> tests_in_words(std::string_view text);
/// Whether the clause of the test at `index` says that it passes here and now.
bool is_said_to_pass(std::string_view text, const std::vector<FoundTest>& tests, std::size_t index);
/// With its class, its file or a device, a name is no helper's and no variable's.
bool is_surely_a_test(const TestId& test);

}  // namespace nightfix
