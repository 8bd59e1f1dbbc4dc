#pragma once

#include <memory>
#include <string>
#include <vector>

#include "build/fresh_build.hpp"
#include "runner/result.hpp"

namespace nightfix {

struct TestRequest {
  TestId test;              ///< Resolved: its file is a path from the checkout's root.
  Environment variables{};  ///< A report's, unfiltered. Only the settings' test switches are applied.
};

/// Runs tests and takes their verdicts from inside the test process. Every call ends with
/// `build.require_current()`, and no process prepared for other sources is ever used.
class Runner {
 public:
  explicit Runner(const Checkout& checkout);
  ~Runner();

  /// Each test in a process of its own, selected exactly. One result a request, in order.
  /// A request for a whole file or class passes if it loads, one of its tests passes and none fails.
  std::vector<TestResult> run_alone(const FreshBuild& build, const std::vector<TestRequest>& requests);
  /// The tests of each file in one process, in order. For searches: never a verdict to report.
  std::vector<TestResult> run_together(const FreshBuild& build, const std::vector<TestRequest>& requests);
  /// Every test of each request's file, going on after a crash or a hang. A file that does not load gives
  /// one failed result whose id is the file alone. Results for unchanged sources and build are reused.
  std::vector<TestResult> run_files(const FreshBuild& build, const std::vector<TestRequest>& files);
  /// The file's tests in the order in which they run. Empty if it does not load.
  std::vector<TestId> list_tests(const FreshBuild& build, const TestRequest& file);
  /// Runs a Python program's text where tests run, with the device, giving it `input` on standard input.
  Finished run_script(const FreshBuild& build, std::string_view script, const std::string& input = "");

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// What a person would type in the checkout's root to run that test alone.
std::string repro_command(const Checkout& checkout, const TestRequest& request);

}  // namespace nightfix
