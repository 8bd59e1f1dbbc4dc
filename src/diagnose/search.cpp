#include "diagnose/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>

#include "diagnose/belief.hpp"

namespace nightfix {
namespace {

// The ranking gets at most this share of the prior, so that a wrong one costs little.
constexpr double kTrustInRanking = 0.6;
// A best score of this size earns half of that trust.
constexpr double kMiddlingScore = 1;
constexpr double kScoreExponent = 5;
// A proof needs the culprit and its parent built, so a probe beside a likely culprit is worth more than its bits.
constexpr double kBitsOfAProof = 1;
constexpr double kEndIsWrong = 0.002;
// With no good commit, half of all culprits are taken to be younger than this. The steps back then double.
constexpr double kUsualAge = 32;
// A broken build tends to stay broken for a few commits.
constexpr double kStaysBroken = 0.75;
// Mixed results at one commit may fit either side until another commit shows how the test behaves there.
constexpr int kMostRunsAtACommit = 60;
constexpr int kOtherErrorsThatHide = 4;
constexpr int kMostMixedCommits = 10;

std::vector<double> prior_for(const SearchPlan& plan, const std::vector<double>& scores) {
  const auto younger_than = [](std::size_t age) {
    return static_cast<double>(age) / (static_cast<double>(age) + kUsualAge);
  };
  const double best = *std::max_element(scores.begin() + 1, scores.end());
  const double trust = kTrustInRanking * best / (best + kMiddlingScore);
  const auto weight = [&](double score) { return score > 0 ? std::pow(score / best, kScoreExponent) : 0; };
  const double total = std::accumulate(scores.begin() + 1, scores.end(), 0.0,
                                       [&](double sum, double score) { return sum + weight(score); });

  std::vector<double> prior(plan.commits + 1, kEndIsWrong);
  for (std::size_t commit = 1; commit < plan.commits; ++commit) {
    const std::size_t age = plan.commits - 1 - commit;
    const double blind =
        plan.starts_good ? 1 / static_cast<double>(plan.commits - 1) : younger_than(age + 1) - younger_than(age);
    prior[commit] = (1 - trust) * blind + trust * weight(scores[commit]) / std::max(total, 1.0);
  }
  if (!plan.starts_good) {
    prior[0] = (1 - trust) * (1 - younger_than(plan.commits - 1));
  }
  return prior;
}

double bits_of(double chance) {
  return chance <= 0 || chance >= 1 ? 0 : -chance * std::log2(chance) - (1 - chance) * std::log2(1 - chance);
}

/// The search for one test's culprit.
struct Trail {
  Belief belief;
  std::set<std::size_t> untestable{};
  std::set<std::size_t> exhausted{};
  std::map<std::size_t, int> other_errors{};

  void note(std::size_t commit, Sign sign) {
    if (sign == Sign::unknown ||
        (sign == Sign::other && ++other_errors[commit] >= kOtherErrorsThatHide + belief.runs_at(commit))) {
      untestable.insert(commit);
    }
    if (sign != Sign::good && sign != Sign::bad) {
      return;
    }
    belief.observe(commit, sign == Sign::bad);
    if (belief.runs_at(commit) >= kMostRunsAtACommit) {
      exhausted.insert(commit);
    }
  }

  long mixed_commits() const {
    return std::ranges::count_if(exhausted, [&](std::size_t commit) { return belief.is_open(commit); });
  }

  bool needs(std::size_t commit) const {
    return belief.is_open(commit) && !untestable.contains(commit) && !exhausted.contains(commit) &&
           mixed_commits() < kMostMixedCommits;
  }

  double chance_of_a_sign(std::size_t commit) const {
    double chance = 1;
    const auto above = untestable.lower_bound(commit);
    if (above != untestable.end()) {
      chance *= 1 - std::pow(kStaysBroken, *above - commit);
    }
    if (above != untestable.begin()) {
      chance *= 1 - std::pow(kStaysBroken, commit - *std::prev(above));
    }
    return chance;
  }

  void add_gains(std::vector<double>& gains) const {
    const std::vector<double> chances = belief.probabilities();
    double fails_here = 0;
    for (std::size_t commit = belief.first_candidate(); commit < belief.last_candidate(); ++commit) {
      fails_here += chances[commit];
      if (needs(commit)) {
        gains[commit] +=
            chance_of_a_sign(commit) * (bits_of(fails_here) + kBitsOfAProof * (chances[commit] + chances[commit + 1]));
      }
    }
  }

  SearchResult result(std::size_t commits) const {
    const std::size_t first = belief.first_candidate();
    const std::size_t last = belief.last_candidate();
    SearchEnd end = mixed_commits() > 0 ? SearchEnd::too_noisy : SearchEnd::untestable;
    if (first == last) {
      end = first == 0 ? SearchEnd::older : first == commits ? SearchEnd::never_fails : SearchEnd::found;
    }
    for (std::size_t commit = first; commit < last; ++commit) {
      end = needs(commit) ? SearchEnd::out_of_builds : end;
    }
    return {end, first, std::min(last, commits - 1), belief.is_noisy()};
  }
};

std::optional<std::size_t> best_probe(const std::vector<Trail>& trails, std::size_t commits, const Prober& prober,
                                      bool may_build) {
  std::vector<double> gains(commits);
  for (const Trail& trail : trails) {
    trail.add_gains(gains);
  }
  std::optional<std::size_t> best;
  double best_rate = 0;
  for (std::size_t commit = commits; commit-- > 0;) {
    if (gains[commit] <= 0) {
      continue;
    }
    const double cost = prober.cost(commit);
    if (cost == 0) {
      return commit;
    }
    if (may_build && gains[commit] / cost > best_rate) {
      best_rate = gains[commit] / cost;
      best = commit;
    }
  }
  return best;
}

/// Runs are cheap beside a build, so each test is repeated until its side of this commit is beyond doubt.
void settle_commit(std::size_t commit, std::vector<Trail>& trails, Prober& prober) {
  for (;;) {
    std::vector<std::size_t> tests;
    for (std::size_t test = 0; test < trails.size(); ++test) {
      if (trails[test].needs(commit)) {
        tests.push_back(test);
      }
    }
    if (tests.empty()) {
      return;
    }
    const std::vector<Sign> signs = prober.run(commit, tests);
    for (std::size_t index = 0; index < tests.size(); ++index) {
      trails[tests[index]].note(commit, signs.at(index));
    }
  }
}

}  // namespace

std::vector<SearchResult> search_culprits(const SearchPlan& plan, Prober& prober) {
  std::vector<Trail> trails;
  for (const std::vector<double>& scores : plan.scores) {
    trails.push_back({Belief(prior_for(plan, scores))});
  }
  for (const Observation& seen : plan.known) {
    trails.at(seen.test).note(seen.commit, seen.sign);
  }
  std::size_t builds = 0;
  while (const auto commit = best_probe(trails, plan.commits, prober, builds < plan.most_builds)) {
    builds += prober.cost(*commit) > 0 ? 1 : 0;
    settle_commit(*commit, trails, prober);
  }
  std::vector<SearchResult> results;
  for (const Trail& trail : trails) {
    results.push_back(trail.result(plan.commits));
  }
  return results;
}

}  // namespace nightfix
