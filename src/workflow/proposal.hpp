#pragma once

#include "fix/candidate.hpp"

namespace nightfix {

/// Edits that nothing has verified.
struct Proposal {
  std::vector<Candidate> candidates;
  Patch patch;                                            ///< All of theirs, against the work tree.
  std::vector<std::pair<TestId, std::string>> unmatched;  ///< The failures without an edit, and why.
};

/// The best candidate for each failure. With a `skip_reason`, a skip for each.
Proposal propose_for(const Checkout& checkout, const std::vector<FailedTest>& reported, const std::string& skip_reason);

}  // namespace nightfix
