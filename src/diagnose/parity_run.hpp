#pragma once

#include <vector>

#include "diagnose/group.hpp"
#include "diagnose/parity.hpp"
#include "runner/runner.hpp"
#include "source/source_tree.hpp"

namespace nightfix {

/// Runs the operators on the settings' device and on every other that is present. Names are ATen's, with or
/// without `torch.`, `nn.functional.` or `aten::`. Throws if the device is missing or the process dies.
std::vector<OperatorParity> run_parity(Runner& runner, const FreshBuild& build, const Strings& operators);

/// The ATen names of the operators that a test is most likely about.
Strings operators_of_test(SourceTree& tree, const TestId& test);

/// The parity of the group's operators that can be compared. Empty unless the group's error is a numeric mismatch.
std::vector<OperatorParity> parity_for(Runner& runner, const FreshBuild& build, SourceTree& tree, const Group& group);

}  // namespace nightfix
