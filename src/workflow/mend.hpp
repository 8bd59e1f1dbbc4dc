#pragma once

#include <vector>

#include "workflow/run.hpp"

namespace nightfix {

/// Puts the recipes' edits for each group through the gates, and settles those that pass. Edits that need no build
/// share one run of their whole files.
void mend_with_recipes(Run& run, const std::vector<Group>& groups);

/// The group less the failures that are fixed or skipped by now.
Group still_failing(Run& run, Group group);

}  // namespace nightfix
