#include "report/runner_output.hpp"

#include "report/id_spelling.hpp"
#include "report/vocabulary.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLinesOfARerun = 24;

bool is_passing_status(std::string_view status) { return status == "PASSED" || status == "ok" || status == "OK"; }

bool is_failing_status(std::string_view status) {
  static const TextPattern kFailing("(?i)^(?:FAIL|ERROR|SUBFAIL|XPASS|UNEXPECTED|TIME|CRASH)");
  return kFailing.found_in(status);
}

/// The error in what follows a test on its line.
std::string_view error_after_test(std::string_view rest) {
  static const TextPattern kSeparator(R"(^\s*(?:-|:|\xe2\x80[\x93\x94])(?:\s+|$))");
  return kSeparator.consume(rest) || says("exception", trim(rest)) ? trim(rest) : std::string_view();
}

}  // namespace

TestLedger::Index RunnerOutput::note(const TestId& test, Claim claim, std::string_view error) {
  has_failure_ = true;
  return findings_.tests.note({.failure = {.test = test, .error = shorten(error, 2000)},
                               .claim = claim,
                               .line = quoted_line(line_->number, line_->text)});
}

void RunnerOutput::record(const TestId& test, std::string_view status, std::string_view rest) {
  started_.reset();
  if (!is_failing_status(status)) {
    details_.close();
    findings_.tests.clear(test, is_passing_status(status) ? Claim::failed : Claim::bare);
    return;
  }
  // A test with a failed subtest is still reported as passed afterwards.
  const bool is_final = status.ends_with("CONSISTENTLY") || status.starts_with("SUB");
  const bool is_surprise = status.starts_with('X') || lower(status).starts_with("unexpected");
  const std::string_view error = error_after_test(rest);
  const auto index = note(test, is_final ? Claim::certain : Claim::failed,
                          error.empty() && is_surprise ? "Unexpected success" : error);
  if (error.empty()) {
    details_.expect_error_for(index);
  } else {
    details_.open_error(index, error);
  }
}

bool RunnerOutput::read_banner(std::string_view text) {
  static const TextPattern kBanner(R"(^=+ (.*?) =+$)");
  const auto banner = text.starts_with('=') ? kBanner.find(text) : std::nullopt;
  if (!banner || !says("pytest_section", (*banner)[1])) {
    return false;
  }
  details_.close();
  started_.reset();
  in_harmless_section_ = says("harmless_section", (*banner)[1]);
  is_running_ = !contains(text, " in ");  // The totals end a session.
  return true;
}

bool RunnerOutput::read_traceback_header(std::string_view text) {
  static const TextPattern kHeader(R"(^_+ (ERROR collecting |ERROR at \w+ of )?(\S.*?) _+$)");
  const auto header = text.starts_with('_') && !text.starts_with("_ _") ? kHeader.find(text) : std::nullopt;
  if (!header) {
    return false;
  }
  const std::string_view title = (*header)[2];
  const bool is_collection = (*header)[1].ends_with("collecting ");
  auto found = is_collection ? FoundTest{.test = {.file = test_file_path(title)}} : test_at_start(title);
  is_running_ = true;
  if (!found || (found->test.name.empty() && !is_collection)) {
    details_.close();  // xdist heads a crash with the file alone.
  } else if (in_harmless_section_) {
    details_.open_traceback(findings_.tests.note({.failure = {.test = found->test}}));
  } else {
    details_.open_traceback(note(found->test, Claim::failed));
  }
  return true;
}

bool RunnerOutput::read_status_first(std::string_view text) {
  static const TextPattern kStatus(
      R"(^(\[gw\d+\] *)?(?:\[ *\d+(?:%|/\d+)\] *)?(FAILED CONSISTENTLY|FAILED|FAIL|ERROR|SUBFAIL(?:ED)?|XPASS|)"
      R"(UNEXPECTED SUCCESS|TIMED OUT|PASSED|SUBPASS(?:ED)?|SKIPPED|XFAIL|RERUN)(?: ?\[.*?\]| ?\(.*?\))*(:?) +)");
  std::string_view rest = text;
  const auto status = kStatus.consume(rest);
  const auto found = status ? test_at_start(rest) : std::nullopt;
  if (!found) {
    return false;
  }
  const std::string_view spelled = rest.substr(0, found->end);
  const bool is_unittest = spelled.ends_with(')') && !(*status)[3].empty();
  const std::string_view after = trim(rest.substr(found->end));
  // Anything looser was typed by a person, who may have put the file or more tests after it.
  if (!is_unittest &&
      (!contains(spelled, ".py") || (!contains(spelled, "::") && !after.empty() && !after.starts_with('-')) ||
       after.starts_with(','))) {
    return false;
  }
  has_workers_ = has_workers_ || !(*status)[1].empty();
  is_running_ = is_running_ || has_workers_;
  if (is_unittest && ((*status)[2] == "FAIL" || (*status)[2] == "ERROR")) {
    started_.reset();
    details_.open_traceback(note(found->test, Claim::failed));
  } else {
    record(found->test, (*status)[2], after);
  }
  return true;
}

bool RunnerOutput::read_test_first(std::string_view text) {
  static const TextPattern kStatus(R"(^(?: <- \S+)?(?: \(?'?(FAILED|ERROR|SUBFAIL|XPASS|PASSED|SKIPPED|XFAIL|RERUN)\b|)"
                                   R"( \.\.\. (ok|FAIL|ERROR|skip|expected failure|unexpected success)))");
  const auto found = test_at_start(text);
  if (!found || found->test.name.empty() ||
      (!contains(text.substr(0, found->end), "::") && text[found->end - 1] != ')')) {
    return false;
  }
  std::string_view rest = text.substr(found->end);
  if (const auto status = kStatus.consume(rest)) {
    is_running_ = is_running_ || rest.ends_with("%]") || !(*status)[2].empty();
    record(found->test, first_group(*status), rest);
    return true;
  }
  started_ = found->test;
  started_by_unittest_ = text[found->end - 1] == ')';
  has_unittest_dots_ = false;
  return read_end_of_started_test(rest);
}

/// A test's own output can come between its name and its status, and a crash leaves no status at all.
bool RunnerOutput::read_end_of_started_test(std::string_view text) {
  static const TextPattern kStatus(R"((?:^| )(FAILED|ERROR|PASSED|SKIPPED|XFAIL)(?: \[[ \d.s%]+\])*$)");
  static const TextPattern kUnittestStatus(
      R"((?:^| \.\.\. )(ok|FAIL|ERROR|skipped|expected failure|unexpected success)(?: \([\d.]+s\)| ['"].*)?$)");
  if (!started_ || has_workers_ || text.empty()) {
    return false;
  }
  const TestId test = *started_;
  if (says("crash", text)) {
    started_.reset();
    details_.close();
    note(test, Claim::failed, trim(text));
    return true;
  }
  has_unittest_dots_ = started_by_unittest_ && (has_unittest_dots_ || contains(text, " ..."));
  auto status = has_unittest_dots_ ? kUnittestStatus.find(text) : std::nullopt;
  status = status || !is_running_ ? status : kStatus.find(text);
  if (status) {
    record(test, (*status)[1], "");
    return true;
  }
  return false;
}

bool RunnerOutput::read_native(std::string_view text) {
  static const TextPattern kGtest(R"(^(?:\d+: )?\[ +(RUN|OK|FAILED|SKIPPED) +\] ([\w/]+)\.([\w/]+))");
  static const TextPattern kCtest(R"(^\d+ - (\S+) \((Failed|SEGFAULT|Timeout|ILLEGAL|\w+ (?:aborted|killed))\))");
  if (const auto gtest = contains(text, " ] ") ? kGtest.find(text) : std::nullopt) {
    const TestId test{.class_name = std::string((*gtest)[2]), .name = std::string((*gtest)[3])};
    is_running_ = true;
    if ((*gtest)[1] == "FAILED") {
      started_.reset();
      details_.adopt(note(test, Claim::failed));
    } else if ((*gtest)[1] == "RUN") {
      details_.close();
      started_ = test;
    } else {
      record(test, (*gtest)[1], "");
    }
    return true;
  }
  if (started_ && text.ends_with(": Failure") && !details_.is_open()) {
    details_.open_traceback(findings_.tests.note({.failure = {.test = *started_}}));
    details_.read(*line_);
    return true;
  }
  if (const auto ctest = contains(text, " - ") ? kCtest.find(text) : std::nullopt) {
    const std::string name((*ctest)[1]);
    const std::size_t dot = name.find('.');
    note({.class_name = name.substr(0, dot == std::string::npos ? 0 : dot), .name = name.substr(dot + 1)},
         Claim::failed);
    return true;
  }
  return false;
}

bool RunnerOutput::read_final_list(std::string_view text) {
  static const TextPattern kList(R"(^The following tests failed (consistently|and then succeeded))");
  if (const auto list = text.starts_with("The f") ? kList.find(text) : std::nullopt) {
    list_line_ = line_->number;
    list_is_of_flaky_ = (*list)[1] != "consistently";
    details_.close();
  }
  if (line_->number != list_line_) {
    return false;
  }
  const auto tests = find_tests(text);
  for (const FoundTest& found : tests) {
    if (list_is_of_flaky_) {
      findings_.tests.clear(found.test, Claim::listed);
    } else {
      note(found.test, Claim::certain);
    }
  }
  lines_wanted_ = std::max<std::size_t>(lines_wanted_, 1);  // A long list comes in pieces.
  return !tests.empty();
}

bool RunnerOutput::read_death(std::string_view text) {
  static const TextPattern kWorker(R"(worker '?gw\d+'? crashed while running '(.*?)'(?:$|[" ]))");
  static const TextPattern kFile(R"(^(?:RuntimeError: )?([\w/\\.\-]*test[\w/\\.\-]*)(?: \d+/\d+)? failed!)");
  if (const auto worker = contains(text, " crashed ") && !line_->is_title ? kWorker.find(text) : std::nullopt) {
    const auto found = test_at_start((*worker)[1]);
    if (found) {
      details_.close();
      note(found->test, Claim::failed, trim((*worker)[0]));
    }
    return found.has_value();
  }
  if (const auto file = contains(text, " failed!") ? kFile.find(text) : std::nullopt) {
    details_.close();
    const std::string_view signal = text.substr((*file)[0].size());
    note({.file = test_file_path(replace_all(replace_all((*file)[1], ".py", ""), ".", "/"))}, Claim::listed,
         trim(signal));
    return true;
  }
  return false;
}

bool RunnerOutput::read_repro_command(std::string_view text) {
  if (contains(text, "To execute this test, run")) {
    expects_repro_ = true;
    lines_wanted_ = std::max<std::size_t>(lines_wanted_, 2);
  } else if (text.empty() || !std::exchange(expects_repro_, false)) {
    return false;
  }
  for (const FoundTest& found : find_tests(text)) {
    details_.adopt(findings_.tests.note({.failure = {.test = found.test, .variables = variables_of_command(text)},
                                         .claim = in_harmless_section_ ? Claim::hint : Claim::bare,
                                         .file_is_guess = true}));
  }
  return true;
}

void RunnerOutput::glance(const ReportLine& line) {
  started_.reset();
  if (!contains(line.text, "::") && !contains(line.text, "[ RUN")) {
    return;
  }
  line_ = &line;
  const std::string_view text = trim(line.text);
  if (!read_native(text)) {
    read_test_first(text);
  }
}

bool RunnerOutput::read(const ReportLine& line) {
  line_ = &line;
  const std::string_view text = trim(line.text);
  lines_wanted_ -= lines_wanted_ > 0 ? 1 : 0;
  is_running_ = is_running_ || !line.timestamp.empty() || text.starts_with("Running ");
  if (has_failure_ && says("rerun", text)) {
    lines_wanted_ = kLinesOfARerun;
  }
  return read_final_list(text) || read_repro_command(text) || read_banner(text) || read_traceback_header(text) ||
         read_status_first(text) || read_test_first(text) || read_native(text) || read_death(text) ||
         read_end_of_started_test(text);
}

}  // namespace nightfix
