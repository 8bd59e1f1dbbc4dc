#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "report/report_line.hpp"
#include "report/test_ledger.hpp"

namespace nightfix {

/// The exception that a traceback ends in, with all of its message.
std::string error_in_traceback(std::string_view traceback);
/// The `NAME=value` words in front of a command.
std::map<std::string, std::string> variables_of_command(std::string_view command);
/// From a result file's message and traceback.
FailedTest details_of(std::string_view message, std::string_view traceback);

/// Gathers the lines after a failure into its error or traceback.
class FailureDetails {
 public:
  explicit FailureDetails(TestLedger& tests) : tests_(tests) {}

  /// An error's first line has been read, and the lines that follow may go on with it.
  void open_error(TestLedger::Index owner, std::string_view first_line);
  void open_traceback(std::optional<TestLedger::Index> owner);
  /// An error that comes next is this test's own, unless it names another or may as well be the whole list's.
  void expect_error_for(TestLedger::Index owner);
  /// Gives the open block to this test if it has no owner.
  void adopt(TestLedger::Index owner);

  /// Whether the line ends the open block or is surely part of it, so that no reader need look for tests in it.
  bool claims(const ReportLine& line);
  void read(const ReportLine& line);
  void close();
  /// If the text shows one error that no test owns, it is that of every test without one.
  void finish();

  bool is_open() const { return block_ != Block::none; }

 private:
  enum class Block { none, error, traceback };

  void await_error(const ReportLine& line);
  /// The listed test that the open traceback runs, if that is one test.
  std::optional<TestLedger::Index> test_in_frames() const;

  TestLedger& tests_;
  Block block_ = Block::none;
  std::optional<TestLedger::Index> owner_;
  bool owner_is_guess_ = false;
  std::deque<TestLedger::Index> listed_;  ///< The latest tests that came without an error.
  std::size_t listed_since_error_ = 0;
  bool errors_come_first_ = false;  ///< Each error heads the tests that have it.
  bool is_next_to_owner_ = false;
  bool after_label_ = false;
  std::string text_;
  std::size_t lines_ = 0;
  bool saw_exception_ = false;
  bool after_blank_ = false;
  FailedTest unowned_;
  bool unowned_differ_ = false;
};

}  // namespace nightfix
