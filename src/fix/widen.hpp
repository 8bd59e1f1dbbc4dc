#pragma once

#include "fix/cuda_branch.hpp"
#include "fix/offer.hpp"

namespace nightfix {

/// A test for CUDA in a def's body that leaves the failing device out.
struct CudaCondition {
  Node test;  ///< `x.is_cuda`, `device_type == "cuda"`, `device_type != "cuda"` and the like.
  CudaBranch branch = CudaBranch::other;
  Node statement{};
};

std::vector<CudaCondition> cuda_conditions_in(Node function, const std::string& device);
/// Makes the test treat `device` as it treats CUDA; with `also`, only where that condition holds too.
void widen(Rewrite& rewrite, Node test, const std::string& device, const std::string& also = "");

}  // namespace nightfix
