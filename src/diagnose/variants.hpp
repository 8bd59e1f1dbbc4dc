#pragma once

#include <vector>

#include "diagnose/group.hpp"
#include "runner/runner.hpp"

namespace nightfix {

/// Runs the CPU and CUDA variants of one test of each group whose cause may lie in the backend or upstream. Adds what
/// they did to its reasons. An error that they share is not the backend's.
void compare_with_variants(Runner& runner, const FreshBuild& build, std::vector<Group>& groups);

}  // namespace nightfix
