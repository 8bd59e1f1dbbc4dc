#pragma once

#include <string>
#include <vector>

#include "checkout/checkout.hpp"
#include "checkout/patch.hpp"
#include "diagnose/reproduce.hpp"

namespace nightfix {

/// Why an edit by an agent or a person cannot be trusted to the gates alone; empty if it can. A fix to the product
/// must leave the tests and their harness as they are. An edit to a test may only remove markers, make a device
/// argument generic or mend an import that failed.
std::string reason_to_distrust(const Checkout& checkout, const Patch& patch, const std::vector<Reproduction>& targets);

}  // namespace nightfix
