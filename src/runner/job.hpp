#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checkout/settings.hpp"
#include "runner/result.hpp"
#include "util/process.hpp"

namespace nightfix {

/// Where and how tests run. Holds no repository, so that another machine can be given one.
struct RunContext {
  fs::path root;
  fs::path python;
  fs::path probe_folder;
  fs::path log_folder;
  Settings settings;
  Environment environment;
};

enum class JobAction {
  run,        ///< In one process, unless a crash or a hang ends it.
  run_split,  ///< A long list may be cut into shards.
  list,
  list_if_long,  ///< Otherwise run. The caller then spreads a long list over machines.
};

/// Tests of one file.
struct TestJob {
  std::string file;
  Strings selectors;  ///< `Class::name`, `name`, `Class`, or empty for all.
  Environment variables{};
  JobAction action = JobAction::run;
  std::size_t repeat = 0;       ///< How often this was run before.
  double expected_seconds = 0;  ///< The longest start first.
};

struct JobResult {
  std::vector<TestResult> tests{};  ///< Those that the selectors matched, in the order in which they run.
  /// Stands for every test if the file did not get as far as having any.
  std::optional<TestResult> unloaded{};
};

/// Whether a list of so many tests is worth cutting into shards.
bool is_long(std::size_t tests);
/// At least one and at most `most` runs of neighbouring tests.
std::vector<Strings> cut_into_shards(const Strings& tests, std::size_t most);
/// The jobs' places, in the order in which to start them.
std::vector<std::size_t> longest_first(const std::vector<TestJob>& jobs);

inline std::string selector_of(const TestId& test) { return TestId{"", test.class_name, test.name}.text(); }

}  // namespace nightfix
