#pragma once

#include "workflow/run.hpp"

namespace nightfix {

/// Reproduces the failures, and asks whether trunk has fixed any since. If it has, rebases the fix branch onto
/// trunk and reproduces them all again there. Ends on the fix branch.
void reproduce_with_trunk_in_mind(Run& run);

}  // namespace nightfix
