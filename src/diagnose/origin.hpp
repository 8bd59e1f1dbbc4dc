#pragma once

#include <optional>
#include <string>

#include "diagnose/clues.hpp"
#include "diagnose/history.hpp"

namespace nightfix {

/// The change that made a test run on the device.
struct Origin {
  const Change* change = nullptr;
  std::string sentence{};  ///< What it added, when, in which commit and pull request, and whether for the device.
};

/// Nothing if the test is older than the diffs that were read.
std::optional<Origin> origin_of(const TestId& test, const History& history, ClueFinder& finder);

/// The same sentence for a def of any age, by `git blame`. Empty if that takes longer than `seconds`.
std::string blamed_origin(const Checkout& checkout, const TestSite& site, ClueFinder& finder, double seconds);

}  // namespace nightfix
