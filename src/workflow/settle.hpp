#pragma once

#include <vector>

#include "verify/gates.hpp"
#include "workflow/run.hpp"

namespace nightfix {

/// The reproductions of those tests.
std::vector<Reproduction> targets_of(const Run& run, const std::vector<TestId>& tests);

/// The gates' ruling on one candidate. An edit to the product that also mends other open failures is judged again
/// with them, so that their files are compared too.
tl::expected<VerifiedPatch, Rejection> judge_for_run(Run& run, const Candidate& candidate,
                                                     const GateOptions& options = {});

/// Commits a verified edit, or saves it as a patch if it needs review, and gives its failures their outcome.
void settle(Run& run, const VerifiedPatch& patch);

/// Notes a rejected edit under the cause of its tests.
void note_rejection(Run& run, const Rejection& rejection);

}  // namespace nightfix
