#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "../../bench/simulated_history.hpp"
#include "diagnose/triage.hpp"

namespace nightfix {
namespace {

/// Any line, any ranking, and culprits anywhere: older than the line and nowhere on it too.
std::pair<SearchPlan, SimulatedHistory> any_search() {
  SearchPlan plan{.commits = *rc::gen::inRange<std::size_t>(2, 90), .starts_good = *rc::gen::arbitrary<bool>()};
  const auto anywhere = rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, plan.commits + 1));
  const auto culprits = *rc::gen::container<std::vector<std::size_t>>(*rc::gen::inRange<std::size_t>(1, 5), anywhere);
  for (std::size_t test = 0; test < culprits.size(); ++test) {
    std::vector<double>& scores = plan.scores.emplace_back(plan.commits);
    for (int suspects = *rc::gen::inRange(0, 4); suspects > 0; --suspects) {
      scores[*anywhere % plan.commits] = *rc::gen::inRange(1, 20);
    }
  }
  return {plan, SimulatedHistory(culprits, 1)};
}

RC_GTEST_PROP(Search, FindsEveryCulpritAndBuildsNoCommitTwice, ()) {
  auto [plan, history] = any_search();
  const std::vector<SearchResult> results = search_culprits(plan, history);
  RC_ASSERT(history.builds.size() == history.tried.size());
  for (std::size_t test = 0; test < results.size(); ++test) {
    const std::size_t culprit = history.culprits[test];
    if (culprit == 0 || culprit == plan.commits) {
      RC_ASSERT(results[test].end == (culprit == 0 ? SearchEnd::older : SearchEnd::never_fails));
    } else {
      RC_ASSERT(results[test].end == SearchEnd::found);
      RC_ASSERT(results[test].first == culprit);
      RC_ASSERT(history.tried.contains(culprit) && history.tried.contains(culprit - 1));
    }
  }
}

RC_GTEST_PROP(Search, GivesTheNarrowestRangeAroundUnbuildableCommits, ()) {
  auto [plan, history] = any_search();
  for (std::size_t commit = 1; commit + 1 < plan.commits; ++commit) {
    if (*rc::gen::resize(100, rc::gen::inRange(0, 3)) == 0) {
      history.unbuildable.insert(commit);
    }
  }
  const std::vector<SearchResult> results = search_culprits(plan, history);
  for (std::size_t test = 0; test < results.size(); ++test) {
    std::size_t first = history.culprits[test];
    std::size_t last = std::min(first, plan.commits - 1);
    for (; history.unbuildable.contains(first - 1); --first) {
    }
    for (; history.unbuildable.contains(last); ++last) {
    }
    RC_ASSERT(results[test].first == first && results[test].last == last);
    RC_ASSERT((results[test].end == SearchEnd::untestable) == (first < last));
  }
}

RC_GTEST_PROP(Search, KeepsToItsBudgetAndToTheTruth, ()) {
  auto [plan, history] = any_search();
  plan.most_builds = *rc::gen::inRange<std::size_t>(0, 6);
  const std::vector<SearchResult> results = search_culprits(plan, history);
  RC_ASSERT(history.builds.size() <= plan.most_builds);
  for (std::size_t test = 0; test < results.size(); ++test) {
    RC_ASSERT(results[test].first <= history.culprits[test]);
    RC_ASSERT(results[test].last >= std::min(history.culprits[test], plan.commits - 1));
  }
}

SearchPlan blind_plan(std::size_t commits) { return {.commits = commits, .scores = {std::vector<double>(commits)}}; }

TEST(Search, ARightRankingCostsTwoBuilds) {
  SearchPlan plan = blind_plan(100);
  plan.scores[0][37] = 10;
  SimulatedHistory history({37}, 1);
  search_culprits(plan, history);
  EXPECT_EQ(history.tried, (std::set<std::size_t>{36, 37}));
}

TEST(Search, ReachesBackInGrowingSteps) {
  SearchPlan plan = blind_plan(4000);
  plan.starts_good = false;
  SimulatedHistory history({3700}, 1);
  EXPECT_EQ(search_culprits(plan, history).at(0).first, 3700U);
  EXPECT_GT(history.builds[0], 3950U);
  EXPECT_GT(history.builds[1] - history.builds[2], history.builds[0] - history.builds[1]);
  EXPECT_GT(*history.tried.begin(), 3300U);
}

TEST(Search, NamesTheRightCulpritOfAFlakyTest) {
  int right = 0;
  int wrong = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    SimulatedHistory history({1 + seed % 63}, seed);
    history.fails_before = 0.2;
    history.fails_after = 0.8;
    const SearchResult result = search_culprits(blind_plan(64), history).at(0);
    (result.first == history.culprits[0] ? right : wrong) += result.end == SearchEnd::found ? 1 : 0;
  }
  EXPECT_GE(right, 90);
  EXPECT_LE(wrong, 1);
}

TEST(Search, NamesNobodyForATestThatWasAlwaysFlaky) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    SimulatedHistory history({30}, seed);
    history.fails_before = history.fails_after = 0.5;
    EXPECT_NE(search_culprits(blind_plan(64), history).at(0).end, SearchEnd::found);
  }
}

TEST(SameError, IgnoresDetailsAndCuts) {
  for (const auto& [reported, local] : std::vector<std::pair<const char*, const char*>>{
           {"", "ValueError: x"},
           {"AssertionError: 3 != 4", "AssertionError: 17 != 4"},
           {"assert 3 == 4", "AssertionError"},
           {"AssertionError", "AssertionError: Tensor-likes are not close!"},
           {"RuntimeError: cannot open /ci/a/b.so at 0x7f00", "RuntimeError: cannot open /home/me/b.so at 0x55aa"},
           {"RuntimeError: expected scalar type Hal...", "RuntimeError: expected scalar type Half but found Float"},
           {"Exception: Tensor-likes are not close!", "AssertionError: Tensor-likes are not close!\n\nMismatched"},
           {"RuntimeError: Process 0 exited with error code 10 and exception:",
            "RuntimeError: Process 1 exited with error code 10 and exception:\nValueError: x"},
           {"torch._dynamo.exc.Unsupported: no way", "Unsupported: no way"},
           {"worker 'gw6' crashed while running 'a.py::T::t'", "the test process died of signal 11"},
           {"Unexpected success", "AssertionError: expected test to fail, but it passed"}}) {
    EXPECT_TRUE(same_error(reported, local)) << reported;
  }
}

TEST(SameError, TellsOtherErrorsApart) {
  for (const auto& [reported, local] : std::vector<std::pair<const char*, const char*>>{
           {"ValueError: bad", "TypeError: bad"},
           {"AssertionError: 3 != 4", "AssertionError: False is not true"},
           {"AssertionError: Tensor-likes are not close!", "AssertionError: Torch not compiled with CUDA enabled"},
           {"ImportError: cannot import name 'a' from 'm'", "ImportError: cannot import name 'b' from 'm'"},
           {"Unexpected success", "AssertionError: 1 != 2"},
           {"worker 'gw6' crashed while running 'a.py::T::t'", "ValueError: x"}}) {
    EXPECT_FALSE(same_error(reported, local)) << reported;
  }
}

}  // namespace
}  // namespace nightfix
