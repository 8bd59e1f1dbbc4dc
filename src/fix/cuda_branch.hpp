#pragma once

#include "source/python.hpp"

namespace nightfix {

/// What a def does differently on CUDA under one of its conditions.
enum class CudaBranch { skips, loosens, drops_checks, other };

/// `condition` is a whole one, with its `and`, `or` and `not`.
CudaBranch branch_under(Node condition, bool holds_on_cuda);

}  // namespace nightfix
