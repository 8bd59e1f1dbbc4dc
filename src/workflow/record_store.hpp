#pragma once

#include <optional>
#include <vector>

#include "checkout/checkout.hpp"
#include "checkout/journal.hpp"
#include "workflow/record.hpp"

namespace nightfix {

/// Gives a new record its id.
void store_record(Journal& journal, RunRecord& record);
RunRecord load_record(const Journal& journal, long id);

/// The run that `status`, `resume`, `undo`, `verify` and `export` mean.
std::optional<RunRecord> current_record(const Journal& journal);
void make_current(Journal& journal, const RunRecord& record);
/// The same without the checkout's lock. Makes no journal where there is none.
std::optional<RunRecord> current_record(const Checkout& checkout);

/// The last few runs, newest first.
std::vector<RunRecord> recent_records(const Journal& journal);

}  // namespace nightfix
