#pragma once

#include "checkout/checkout.hpp"
#include "workflow/record.hpp"

namespace nightfix {

/// What a run would do with a previewed record, a sentence a step.
Strings planned_steps(const Checkout& checkout, const RunRecord& record);

}  // namespace nightfix
