#pragma once

#include <string>
#include <vector>

#include "source/syntax.hpp"

namespace nightfix {

bool is_cuda_source(const std::string& path);

/// Whether the node calls min, max, fmin or fmax on two values that can be NaN.
bool is_bare_min_max(Node call);

/// Functions that the tree already has and that keep a NaN, as a call must spell them. Either may be empty.
struct NanHelpers {
  std::string min{};
  std::string max{};
};

/// `bytes` with each of `calls` replaced by a form in which a NaN on either side survives: the first operand if it
/// wins the strict comparison or is NaN, else the second. The calls' offsets are offsets in `bytes`.
std::string with_nan_kept(const std::string& path, const std::string& bytes, std::vector<Node> calls,
                          const NanHelpers& helpers);

}  // namespace nightfix
