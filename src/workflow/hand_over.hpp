#pragma once

#include <vector>

#include "workflow/run.hpp"

namespace nightfix {

/// Writes a brief for each group that still fails, and gives it to the settings' agent if there is one.
void hand_over(Run& run, const std::vector<Group>& groups);

}  // namespace nightfix
