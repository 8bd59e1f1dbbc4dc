#pragma once

#include <string>

#include "checkout/checkout.hpp"

namespace nightfix {

struct SetUpChoices {
  std::string oneapi;         ///< Found if empty.
  std::string architectures;  ///< For TORCH_XPU_ARCH_LIST; "auto" is this machine's GPUs, and empty leaves it unset.
};

struct SetUpResult {
  Strings written;
  Strings kept;
  Strings gpus;
};

/// Writes the env file, where an XPU build has none, and remembers the settings in effect for this checkout.
/// Overwrites nothing. Asks for oneAPI on a terminal if it cannot be found.
SetUpResult set_up(const Checkout& checkout, const SetUpChoices& choices);

}  // namespace nightfix
