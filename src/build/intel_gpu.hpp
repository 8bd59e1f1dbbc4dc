#pragma once

#include <optional>

#include "util/process.hpp"

namespace nightfix {

/// The name that TORCH_XPU_ARCH_LIST has for each Intel GPU that the kernel shows. One that this nightfix does
/// not know, or that PyTorch does not support, is given as its PCI id, such as "0x9a49".
Strings intel_gpus(const fs::path& drm_folder = "/sys/class/drm");

/// The scripts that set up the oneAPI components under `root`, the compiler's first. Empty if it has no compiler.
std::vector<fs::path> oneapi_scripts(const fs::path& root);
/// The first of ONEAPI_ROOT and the usual places that has the compiler.
std::optional<fs::path> find_oneapi(const Environment& environment);

}  // namespace nightfix
