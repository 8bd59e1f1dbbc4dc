#pragma once

#include <vector>

#include "diagnose/reproduce.hpp"

namespace nightfix {

/// Takes tests of one file that pass alone, and runs them after the file's earlier tests. Those that then fail as
/// reported become order-dependent, with the test that poisons them. The others get a note of what was tried, or of the
/// crash among `all` that dragged them down.
void explain_by_order(Runner& runner, const FreshBuild& build, const std::vector<Reproduction*>& passing,
                      const std::vector<Reproduction>& all);

}  // namespace nightfix
