#pragma once

#include <string>

#include "checkout/checkout.hpp"
#include "util/json.hpp"
#include "workflow/record.hpp"

namespace nightfix {

/// What `run`, `status` and `resume` print with --json.
Json run_json(const RunRecord& run);
/// What they print otherwise: each failure's outcome, the commits, and what is left to do.
std::string run_text(const RunRecord& run);
/// Writes the run's summaries into the checkout's scratch folder and returns their paths, Markdown first.
Strings write_summaries(const Checkout& checkout, const RunRecord& run);

}  // namespace nightfix
