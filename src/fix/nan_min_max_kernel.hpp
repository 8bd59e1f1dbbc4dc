#pragma once

#include <string>
#include <vector>

#include "fix/nan_min_max_rewrite.hpp"
#include "source/source_tree.hpp"

namespace nightfix {

/// The bare min and max calls that an operator's floating-point kernel makes in one file.
struct BareCalls {
  const SourceFile* file;  ///< Parsed with device annotations blanked out; its offsets are the real file's.
  std::vector<Node> calls;
};

/// Looks in the kernels of the settings' device alone.
std::vector<BareCalls> bare_calls_of(SourceTree& tree, const std::string& op);

struct FoundHelpers {
  NanHelpers names;
  Strings missing_includes;  ///< Whole directives.
};

/// The NaN-keeping min and max that the kernel's file, the headers that it includes or those beside it define.
FoundHelpers nan_helpers_for(SourceTree& tree, const BareCalls& kernel);

}  // namespace nightfix
