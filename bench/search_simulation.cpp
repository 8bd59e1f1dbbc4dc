// The culprit search against `git bisect`, over seeded histories with made-up rankings. bench/search.py runs it.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "simulated_history.hpp"

namespace nightfix {
namespace {

constexpr unsigned kHistories = 2000;

struct Setup {
  const char* name;
  int fewest_culprits = 3;
  int most_culprits = 5;
  double unmarked = 0.2;  ///< The share of culprits that nothing points to.
  double best_decoy = 6;
  double fails_before = 0;
  double fails_after = 1;
};

/// The commits that halving builds on a straight line, as `git bisect` does. bench/search.py runs the real one.
std::vector<std::size_t> bisected(std::size_t commits, std::size_t culprit) {
  std::vector<std::size_t> built;
  for (std::size_t good = 0, bad = commits - 1; bad - good > 1;) {
    built.push_back(good + (bad - good) / 2);
    (built.back() < culprit ? good : bad) = built.back();
  }
  return built;
}

void measure(const Setup& setup) {
  double builds = 0;
  double runs = 0;
  double bisect_builds = 0;
  double cached_builds = 0;
  int all = 0;
  int named = 0;
  int right = 0;
  for (unsigned seed = 0; seed < kHistories; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    SearchPlan plan{.commits = 1 + std::uniform_int_distribution<std::size_t>(64, 128)(random)};
    std::vector<std::size_t> unused(plan.commits - 1);
    std::iota(unused.begin(), unused.end(), 1);
    std::ranges::shuffle(unused, random);
    const auto draw = [&] {
      const std::size_t commit = unused.back();
      unused.pop_back();
      return commit;
    };
    SimulatedHistory history({}, seed);
    history.fails_before = setup.fails_before;
    history.fails_after = setup.fails_after;
    std::set<std::size_t> cached;
    for (int left = std::uniform_int_distribution(setup.fewest_culprits, setup.most_culprits)(random); left > 0;
         --left) {
      const std::size_t culprit = history.culprits.emplace_back(draw());
      std::vector<double>& scores = plan.scores.emplace_back(plan.commits);
      scores[culprit] = between(0, 1) < setup.unmarked ? 0 : between(4, 12);
      for (int decoy = 0; decoy < 3; ++decoy) {
        scores[draw()] = between(1, setup.best_decoy);
      }
      const std::vector<std::size_t> built = bisected(plan.commits, culprit);
      bisect_builds += static_cast<double>(built.size());
      cached.insert(built.begin(), built.end());
    }
    const std::vector<SearchResult> results = search_culprits(plan, history);
    for (std::size_t test = 0; test < results.size(); ++test) {
      ++all;
      named += results[test].end == SearchEnd::found ? 1 : 0;
      right += results[test].end == SearchEnd::found && results[test].first == history.culprits[test] ? 1 : 0;
    }
    builds += static_cast<double>(history.builds.size());
    runs += static_cast<double>(history.runs);
    cached_builds += static_cast<double>(cached.size());
  }
  fmt::print(
      "{:<34} {:5.1f} builds, {:.2f} of git bisect, {:.2f} of it cached; {:.0f} runs a test; {} of {} named, {:.2f}% "
      "right\n",
      setup.name, builds / kHistories, builds / bisect_builds, builds / cached_builds, runs / all, named, all,
      100.0 * right / named);
}

}  // namespace
}  // namespace nightfix

int main() {
  using nightfix::measure;
  measure({.name = "3 to 5 culprits, with decoys"});
  measure({.name = "1 culprit, misleading ranking",
           .fewest_culprits = 1,
           .most_culprits = 1,
           .unmarked = 1,
           .best_decoy = 12});
  measure({.name = "20% of all results flipped", .fails_before = 0.2, .fails_after = 0.8});
  measure({.name = "20% of good runs fail", .fails_before = 0.2});
  measure({.name = "20% of bad runs pass", .fails_after = 0.8});
  measure({.name = "50% of bad runs pass", .fails_after = 0.5});
  measure({.name = "80% of bad runs pass", .fails_after = 0.2});
}
