#pragma once

#include "checkout/checkout.hpp"
#include "checkout/patch.hpp"

namespace nightfix {

/// The changes to tracked files in both repositories. Throws if there are none, or if a commit of them would lack
/// something that the tests may be using.
Patch uncommitted_edit(const Checkout& checkout);
/// The staged versions that a commit of the edit would replace and that exist nowhere else.
Patch superseded_in_index(const Checkout& checkout, const Patch& edit);

}  // namespace nightfix
