#pragma once

#include <set>
#include <vector>

#include "runner/result.hpp"

namespace nightfix {

/// The results in `after` that are worse than in `before`, both being runs of the same whole files. A test that
/// has gone is `not-found`. Only the tests in `skipped_on_purpose` may turn from failing to hidden.
std::vector<TestResult> regressions(const std::vector<TestResult>& before, const std::vector<TestResult>& after,
                                    const std::set<TestId>& skipped_on_purpose);

}  // namespace nightfix
