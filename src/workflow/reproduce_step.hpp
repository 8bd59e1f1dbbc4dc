#pragma once

#include "workflow/run.hpp"

namespace nightfix {

/// Builds the fix branch and reproduces each failure that has no outcome. Those that do not fail, or cannot be
/// judged, get their outcome here.
void reproduce_on_branch(Run& run);

}  // namespace nightfix
