#include "diagnose/belief.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace nightfix {
namespace {

/// How often a test fails before its culprit and from it on, and how common such tests are.
struct Temperament {
  double before;
  double after;
  double share;
};

constexpr double kNever = 1e-6;
constexpr std::array<Temperament, 7> kTemperaments{{{kNever, 1 - kNever, 0.85},
                                                    {0.2, 1 - kNever, 0.04},
                                                    {kNever, 0.8, 0.04},
                                                    {0.2, 0.8, 0.05},
                                                    {kNever, 0.5, 0.01},
                                                    {kNever, 0.2, 0.004},
                                                    {0.5, 0.5, 0.001}}};
// A culprit is ruled out once another explains the results this many times better.
constexpr double kOddsToRuleOut = 4000;

}  // namespace

Belief::Belief(std::vector<double> prior)
    : prior_(std::move(prior)), likelihood_(prior_.size(), 1), last_(prior_.size() - 1) {}

void Belief::observe(std::size_t commit, bool failed) {
  ++(failed ? runs_[commit].failed : runs_[commit].passed);
  weigh();
}

int Belief::runs_at(std::size_t commit) const {
  const auto found = runs_.find(commit);
  return found == runs_.end() ? 0 : found->second.passed + found->second.failed;
}

bool Belief::is_noisy() const {
  return std::ranges::any_of(runs_, [](const auto& at) { return at.second.passed > 0 && at.second.failed > 0; });
}

void Belief::weigh() {
  // The likelihood changes only at commits that were run, so it is worked out once for each stretch between them.
  std::vector<std::array<double, kTemperaments.size()>> logs(runs_.size() + 1);
  for (std::size_t kind = 0; kind < kTemperaments.size(); ++kind) {
    const auto [before, after, share] = kTemperaments[kind];
    const auto log_chance = [](Runs runs, double rate) {
      return runs.failed * std::log(rate) + runs.passed * std::log1p(-rate);
    };
    double sum = std::log(share);
    for (const auto& [commit, runs] : runs_) {
      sum += log_chance(runs, after);
    }
    std::size_t stretch = 0;
    logs[stretch][kind] = sum;
    for (const auto& [commit, runs] : runs_) {
      sum += log_chance(runs, before) - log_chance(runs, after);
      logs[++stretch][kind] = sum;
    }
  }
  double highest = -HUGE_VAL;
  for (const auto& stretch : logs) {
    highest = std::max(highest, std::ranges::max(stretch));
  }
  auto start = likelihood_.begin();
  auto next_run = runs_.begin();
  for (const auto& stretch : logs) {
    const auto end =
        next_run == runs_.end() ? likelihood_.end() : likelihood_.begin() + static_cast<long>((next_run++)->first + 1);
    std::fill(start, end, std::accumulate(stretch.begin(), stretch.end(), 0.0, [&](double sum, double log) {
                return sum + std::exp(log - highest);
              }));
    start = end;
  }
  const double least = std::ranges::max(likelihood_) / kOddsToRuleOut;
  const auto remains = [&](double likelihood) { return likelihood > least; };
  first_ = static_cast<std::size_t>(std::ranges::find_if(likelihood_, remains) - likelihood_.begin());
  last_ =
      static_cast<std::size_t>(likelihood_.rend() - std::find_if(likelihood_.rbegin(), likelihood_.rend(), remains)) -
      1;
}

std::vector<double> Belief::probabilities() const {
  std::vector<double> weights(prior_.size());
  double total = 0;
  for (std::size_t culprit = first_; culprit <= last_; ++culprit) {
    total += weights[culprit] = prior_[culprit] * likelihood_[culprit];
  }
  for (double& weight : weights) {
    weight /= total;
  }
  return weights;
}

}  // namespace nightfix
