#pragma once

#include <string>
#include <vector>

#include "source/source_tree.hpp"

namespace nightfix {

/// The definitions in one file that are named after an operator.
struct KernelSource {
  std::string file;
  std::vector<SourceSpan> definitions;
};

/// The file under a folder named `device` that most clearly implements one of the operators.
std::optional<KernelSource> find_kernel(SourceTree& tree, const Strings& operators, const std::string& device);

}  // namespace nightfix
