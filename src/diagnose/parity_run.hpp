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

/// Gives each group whose error is a numeric mismatch the parity of its operators, all from one process.
void add_parity(Runner& runner, const FreshBuild& build, SourceTree& tree, std::vector<Group>& groups);

}  // namespace nightfix
