#pragma once

#include <string>
#include <vector>

#include "diagnose/group.hpp"
#include "diagnose/history.hpp"

namespace nightfix {

/// Sources that can be built.
struct Point {
  std::string outer;
  std::string nested{};  ///< Empty for the commit that `outer` pins.

  bool operator==(const Point&) const = default;
  std::string key() const { return outer + nested; }
};

/// A place on a line of history, and the commit that is to blame if a test first fails there.
struct Stop {
  Point point;
  std::string commit;
  bool is_nested = false;
  Strings brings{};  ///< The commits that a merge brings along.
};

/// Oldest first, each the first parent of the next.
using CommitLine = std::vector<Stop>;

/// From the last good commit, or without one from far back, to the bad one.
CommitLine line_of(const Checkout& checkout, const HistoryRange& range);
/// The finer line inside one step: the branch that a merge brings in, or the nested commits that a pin move passes.
/// Empty for an ordinary commit.
CommitLine line_inside(const Checkout& checkout, const Stop& before, const Stop& at);
/// A score for each stop: its commit's, or the best of those that it brings.
std::vector<double> scores_along(const CommitLine& line, const std::vector<Suspect>& suspects);

}  // namespace nightfix
