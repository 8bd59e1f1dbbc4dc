#pragma once

#include "checkout/checkout.hpp"

namespace nightfix {

bool can_clean(const Checkout& checkout);
/// Runs the clean command that this commit supports. PyTorch's deletes whatever its .gitignore's patterns match;
/// if that includes anything but build output, nightfix deletes the build output itself instead.
void clean_build(const Checkout& checkout);

}  // namespace nightfix
