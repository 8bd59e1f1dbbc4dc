#pragma once

#include <vector>

#include "workflow/run.hpp"

namespace nightfix {

/// Searches for the guilty commits of the groups that still fail, where knowing one can change the fix, within
/// `search.builds`. Returns the groups with their culprits, split where their tests turn out to have different ones.
std::vector<Group> search_for_culprits(Run& run, const std::vector<Group>& groups);

}  // namespace nightfix
