#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "runner/probe_process.hpp"

namespace nightfix {

/// One process's try at some tests: it loads the file, waits to be given its device, and runs them.
/// Turns the probe's events into verdicts. Only a test that started, passed and stopped has passed.
class Attempt {
 public:
  enum class Phase { loading, loaded, running, over };

  Attempt(const RunContext& context, std::string file, std::unique_ptr<ProbeProcess> process, const Json& load,
          const Strings& selectors);

  /// Takes in what the process has reported, and notices its death or a hang.
  void advance();
  /// Runs the first `count` of the selected tests.
  void run(std::size_t count);
  /// Once it is over: what was settled, with doubts and the log. Tests that it never reached are left out.
  JobResult conclude();

  Phase phase() const { return phase_; }
  ProbeProcess& process() { return *process_; }
  const Strings& selected() const { return selected_; }
  std::size_t memory_kib() const { return memory_kib_; }
  bool lacks_driver() const { return lacks_driver_; }
  /// Whether the file set a variable that modules imported before it have not seen.
  bool changed_environment() const { return changed_environment_; }

 private:
  double time_limit() const;
  bool is_overdue() const;
  void take(const Json& event);
  void note(const std::string& test, Verdict verdict, const std::string& error, const std::string& traceback);
  void stop_test(const Json& event);
  void end_early(Verdict verdict, const std::string& error);
  TestResult& result_for(const std::string& test);
  std::string keep_log(const TestId& subject);

  const RunContext& context_;
  std::string file_;
  std::unique_ptr<ProbeProcess> process_;
  Phase phase_ = Phase::loading;
  Strings selected_;
  std::map<std::string, TestResult> results_;
  std::optional<TestResult> unloaded_;
  std::string last_started_;
  bool is_inside_test_ = false;
  Stopwatch test_clock_;
  std::string doubt_;
  std::size_t memory_kib_ = 0;
  bool lacks_driver_ = false;
  bool changed_environment_ = false;
};

/// Of two verdicts on parts of one test, whether the first must give way to the second.
bool is_milder(Verdict first, Verdict second);
/// A result that proves nothing is no pass.
void cast_doubt(TestResult& result, const std::string& doubt);
TestId id_in_file(const std::string& file, const std::string& selector);

}  // namespace nightfix
