#pragma once

#include <optional>
#include <string>

#include "fix/candidate.hpp"
#include "workflow/run.hpp"

namespace nightfix {

/// Makes trunk the run's base. The branch's fixes become `carried`, to be replayed and verified one by one.
/// Changes nothing, warns and returns false if they conflict with trunk or the branch has someone else's commits.
bool rebase_run(Run& run, const std::string& nested_commit);

/// A carried fix as a candidate against the work tree. Nothing if it no longer applies or changes nothing.
std::optional<Candidate> replayed(const Checkout& checkout, const CarriedFix& fix);

}  // namespace nightfix
