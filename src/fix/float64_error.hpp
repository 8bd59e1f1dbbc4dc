#pragma once

#include "fix/candidate.hpp"
#include "runner/runner.hpp"

namespace nightfix {

inline const std::string kSmallestTolerance = "smallest-tolerance";

/// A paragraph on how far the operators behind the tests are from float64, on the device and on the CPU: what a person
/// needs to judge a looser tolerance. Empty where no test has an OpInfo that runs in float64 on the CPU.
std::string errors_against_float64(Runner& runner, const FreshBuild& build, const std::vector<TestId>& tests);

}  // namespace nightfix
