#pragma once

#include "workflow/run.hpp"

namespace nightfix {

/// Gives each failure its outcomes on earlier nights. Where the report names no last good commit, takes that of
/// the newest earlier night that listed none of these failures.
void consult_earlier_nights(Run& run);

/// Notes a green night's commit, so that a later night can take it as the last good one.
void remember_green_night(const Checkout& checkout, RunRecord record, const std::string& commit);

}  // namespace nightfix
