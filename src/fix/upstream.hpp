#pragma once

#include "fix/case.hpp"

namespace nightfix {

/// The PyTorch test file that an XPU copy such as test/xpu/nn/test_dropout_xpu.py was made from. Null if the path is no
/// such copy, or the original is not in the checkout.
const SourceFile* original_of(SourceTree& tree, const std::string& copy);
/// The def in a version of the original that the copy's def was made from; missing if there is none or several.
Node twin_def(const SourceFile& original, const TestSite& copy);

/// `ours` with the change from `base` to `theirs`. Changes to one line merge if they touch different words.
/// Nothing on a conflict.
std::optional<std::string> merge_three_way(const std::string& base, const std::string& ours, const std::string& theirs);

}  // namespace nightfix
