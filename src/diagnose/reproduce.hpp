#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"
#include "runner/runner.hpp"

namespace nightfix {

enum class Finding {
  reproduced,       ///< Fails alone, each time, with the reported error.
  other_error,      ///< Fails alone, but not as reported.
  flaky,            ///< Both passed and failed.
  order_dependent,  ///< Passes alone and fails after `poisoner`.
  passes,           ///< Also for a test that only a neighbour's crash dragged down; the note says so.
  cannot_verify,    ///< Skipped, hidden by a marker, missing, or without its device.
};

/// What became of a reported failure on this machine.
struct Reproduction {
  FailedTest reported;
  TestResult result;  ///< From a run alone; a failing one if any failed.
  Finding finding = Finding::cannot_verify;
  std::string note{};  ///< One sentence for the user, with the rate for a flaky test.
  int runs = 1;
  int failures = 0;
  std::optional<TestId> poisoner{};
};

/// Takes resolved ids. A whole file or class that loads is replaced by those of its tests that fail.
std::vector<Reproduction> reproduce(Runner& runner, const FreshBuild& build, const std::vector<FailedTest>& reported);

}  // namespace nightfix
