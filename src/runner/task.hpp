#pragma once

#include <optional>

#include "runner/attempt.hpp"

namespace nightfix {

/// What is left of a job, and how to try it next.
struct Task {
  std::size_t job = 0;
  Strings selectors;
  JobAction action = JobAction::run;
  std::size_t driver = 0;
  bool lacks_pytest = false;
  bool is_cold = false;
  bool needs_every_device = false;
  bool needs_the_machine = false;
};

/// A task under way, with the circumstances that a test run by hand would not have had.
struct Worker {
  Task task;
  std::size_t lane;
  bool has_hidden_devices;
  bool has_preloaded;
  bool had_company;
  Attempt attempt;

  /// How to try again, if this result may be the doing of those circumstances and not the test's.
  std::optional<Task> second_try(const TestResult& result) const;
};

}  // namespace nightfix
