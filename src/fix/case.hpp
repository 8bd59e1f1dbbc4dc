#pragma once

#include "fix/candidate.hpp"
#include "source/spellings.hpp"

namespace nightfix {

/// One failure with what the sources say of it.
struct Case {
  TestId test;
  std::string_view error;
  std::string_view traceback;
  const TestSite* site = nullptr;  ///< Null if the def is not in the checkout.
  std::string device{};            ///< Empty in a project without devices.
  std::string dtype{};
};

Case case_of(SourceTree& tree, const TestId& test, std::string_view error = "", std::string_view traceback = "");
/// The group's failures whose error is wanted.
std::vector<Case> cases_where(const Problem& problem, const std::function<bool(std::string_view)>& is_wanted);
/// Those whose error matches that pattern of data/rules/spellings.toml.
std::vector<Case> cases_matching(const Problem& problem, const std::string& pattern);

/// Its class's instantiate_device_type_tests call, if any.
Node instantiation_of(SourceTree& tree, const TestId& test);
/// The devices that its def runs on; none if it is no device test.
Strings devices_run_on(SourceTree& tree, const TestId& test);
/// Whether its file imports PyTorch's tests under XPUPatchForImport, which gives XPU the markers of CUDA.
bool inherits_from_cuda(SourceTree& tree, const Case& failure);
/// torch-xpu-ops' xpu_test_utils.py, if the checkout has it.
const SourceFile* ops_test_utils(SourceTree& tree);
/// The def's name and the operator's, as the sources spell them, also where PyTorch is not in the checkout.
std::optional<std::pair<std::string, std::string>> def_and_op_of(SourceTree& tree, const Case& failure);
/// Whether the traceback shows the first line of the node's statement as one that was running.
bool is_in_traceback(Node node, const Case& failure);
/// The other test files that run the same def.
Strings files_sharing(SourceTree& tree, const Case& failure);

}  // namespace nightfix
