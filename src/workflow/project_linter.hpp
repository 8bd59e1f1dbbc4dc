#pragma once

#include "checkout/checkout.hpp"

namespace nightfix {

/// The settings' lint command, else the one that the checked-out files call for. Empty if there is none.
Strings project_linter(const Checkout& checkout);
bool is_pre_commit(const Strings& linter);
/// Whether a hook that fails keeps the later ones from running.
bool stops_at_first_failure(const Checkout& checkout);
/// A warning for each linter on the PATH whose version is not the one that the project pins.
Strings linter_version_warnings(const Checkout& checkout, const Strings& linter);

}  // namespace nightfix
