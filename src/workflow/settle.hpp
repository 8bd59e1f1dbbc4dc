#pragma once

#include <vector>

#include "verify/gates.hpp"
#include "workflow/run.hpp"

namespace nightfix {

/// The reproductions of those tests.
std::vector<Reproduction> targets_of(const Run& run, const std::vector<TestId>& tests);

/// Commits a verified edit, or saves it as a patch if it needs review, and gives its failures their outcome.
void settle(Run& run, const VerifiedPatch& patch);

/// Notes a rejected edit under the cause of its tests.
void note_rejection(Run& run, const Rejection& rejection);

}  // namespace nightfix
