#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "report/line_scanner.hpp"
#include "report/report_reader.hpp"

namespace nightfix {
namespace {

std::set<TestId> failures_in(const std::string& text) {
  ReportReader reader;
  reader.read_bytes(text);
  std::set<TestId> tests;
  if (const auto report = std::move(reader).conclude()) {
    for (const FailedTest& failure : report->tests) {
      tests.insert(failure.test);
    }
  }
  return tests;
}

TestId any_reported_test() {
  const auto word = rc::gen::element<std::string>("add", "failed", "passed", "error", "skip_ok", "deadbeef1", "xpu");
  return {"test/test_" + *word + ".py", "Test" + upper(*word), "test_" + *word + "_" + *word};
}

class LinesSeen : public LineConsumer {
 public:
  void take(std::size_t number, std::string_view line) override { seen.emplace_back(number, line); }
  void take_last_skipped(std::size_t /*number*/, std::string_view /*line*/) override {}
  bool wants_next_line() const override { return false; }

  std::vector<std::pair<std::size_t, std::string>> seen;
};

}  // namespace

RC_GTEST_PROP(Reports, OnlyFailuresAreReadWhateverTheirNamesAndTheTransport, ()) {
  const std::string prefix = *rc::gen::element<std::string>("", "> ", "2026-01-02T03:04:05.6789012Z ", "\x1b[0m");
  const std::string line_end = *rc::gen::element<std::string>("\n", "\r\n", " \n");
  const int layout = *rc::gen::inRange(0, 4);
  std::set<TestId> named;
  std::set<TestId> failed;
  std::string text = layout == 3 ? prefix + "Name,Outcome,File,Class" + line_end : "";
  for (int count = *rc::gen::inRange(0, 8); count > 0; --count) {
    const TestId test = any_reported_test();
    const std::string status = *rc::gen::element<std::string>("FAILED", "PASSED", "SKIPPED");
    if (named.insert(test).second) {
      const Strings layouts{status + " " + test.text(), test.text() + " " + status + " [ 5%]",
                            "| " + status + " | " + test.text() + " |",
                            join({test.name, status, test.file, test.class_name}, ",")};
      text += prefix + layouts.at(static_cast<std::size_t>(layout)) + line_end;
      if (status == "FAILED") {
        failed.insert(test);
      }
    }
  }
  RC_ASSERT(failures_in(text) == failed);
}

RC_GTEST_PROP(Reports, NoPathLeavesTheCheckout, ()) {
  const auto parts = *rc::gen::container<Strings>(rc::gen::element<std::string>("..", "/", "\\", "a", "C:", "."));
  for (const TestId& test : failures_in("FAILED " + join(parts, "") + "/test_a.py::TestA::test_x\n")) {
    RC_ASSERT(!test.file.starts_with('/') && !has(split(test.file, '/'), ".."));
  }
}

RC_GTEST_PROP(Reports, TheScannerFindsEachLineWithALiteralAcrossBlocks, ()) {
  std::string text;
  LinesSeen expected;
  std::size_t number = 0;
  for (int count = *rc::gen::inRange(0, 12); count > 0; --count) {
    const auto blank_lines = *rc::gen::inRange<std::size_t>(0, 600);
    const std::string line =
        std::string(*rc::gen::inRange<std::size_t>(0, 100'000), 'x') + *rc::gen::element<std::string>("", "needle");
    text += std::string(blank_lines, '\n') + line + "\n";
    number += blank_lines + 1;
    if (line.ends_with("needle")) {
      expected.take(number, line);
    }
  }
  static LiteralSet literals({"needle"});
  ByteStream stream = ByteStream::over(text);
  LinesSeen found;
  scan_lines(stream, literals, found);
  RC_ASSERT(found.seen == expected.seen);
}

}  // namespace nightfix
