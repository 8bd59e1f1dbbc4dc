#pragma once

#include <optional>
#include <random>
#include <set>
#include <vector>

#include "diagnose/search.hpp"

namespace nightfix {

/// A line of commits in which each test has a culprit. It counts the builds that a search asks of it.
class SimulatedHistory : public Prober {
 public:
  SimulatedHistory(std::vector<std::size_t> guilty, unsigned seed) : culprits(std::move(guilty)), random_(seed) {}

  double cost(std::size_t commit) const override {
    return commit == built_ || (unbuildable.contains(commit) && tried.contains(commit)) ? 0 : 1;
  }

  std::vector<Sign> run(std::size_t commit, const std::vector<std::size_t>& tests) override {
    if (cost(commit) > 0) {
      builds.push_back(commit);
      tried.insert(commit);
      built_ = commit;
    }
    std::vector<Sign> signs;
    for (const std::size_t test : tests) {
      const bool fails = std::bernoulli_distribution(commit < culprits[test] ? fails_before : fails_after)(random_);
      signs.push_back(unbuildable.contains(commit) ? Sign::unknown : fails ? Sign::bad : Sign::good);
    }
    runs += tests.size();
    return signs;
  }

  std::vector<std::size_t> culprits;
  double fails_before = 0;
  double fails_after = 1;
  std::set<std::size_t> unbuildable;

  std::vector<std::size_t> builds;
  std::set<std::size_t> tried;
  std::size_t runs = 0;

 private:
  std::optional<std::size_t> built_;
  std::mt19937 random_;
};

}  // namespace nightfix
