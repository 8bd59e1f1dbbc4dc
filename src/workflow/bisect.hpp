#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflow/culprits.hpp"

namespace nightfix {

struct BisectRequest {
  std::string good;  ///< Empty to reach back until the tests pass.
  std::string bad;
  Strings tests;
  std::optional<int> most_builds{};
  bool trust_commit = false;
};

struct Bisection {
  int builds = 0;
  std::vector<Culprit> culprits;
  std::vector<ProbeRecord> probes;
  bool is_build_stale = false;
};

/// Goes on from where an interrupted search for the same tests and commits was.
Bisection bisect(Session& session, const BisectRequest& request);
/// The request of a search that was interrupted.
std::optional<BisectRequest> unfinished_bisect(const Journal& journal);
void forget_bisect(Journal& journal);

}  // namespace nightfix
