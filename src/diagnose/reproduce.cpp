#include "diagnose/reproduce.hpp"

#include <fmt/format.h>

#include <set>

#include "diagnose/poisoner.hpp"
#include "diagnose/triage.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

/// How often to run a kind of test again: as often as fits the time, within bounds.
struct RepeatBudget {
  Finding finding;
  int least;
  int most;
  double seconds;
};

// A test that failed in CI and passes here is likelier to be flaky than one that fails here too.
constexpr std::array kRepeatBudgets{
    RepeatBudget{Finding::reproduced, 1, 4, 10},
    RepeatBudget{Finding::other_error, 1, 4, 10},
    RepeatBudget{Finding::passes, 2, 11, 30},
    RepeatBudget{Finding::flaky, 2, 8, 30},
};
constexpr double kTooLongToRepeatSeconds = 120;

std::vector<FailedTest> with_wholes_replaced(Runner& runner, const FreshBuild& build,
                                             const std::vector<FailedTest>& reported) {
  std::set<TestId> seen;
  std::vector<TestRequest> wholes;
  for (const FailedTest& failure : reported) {
    seen.insert(failure.test);
    if (failure.test.name.empty()) {
      wholes.push_back({failure.test, failure.variables});
    }
  }
  std::multimap<std::string, TestResult> failing;
  for (const TestResult& result : wholes.empty() ? std::vector<TestResult>() : runner.run_files(build, wholes)) {
    if (result.failed() && !result.test.name.empty()) {
      failing.emplace(result.test.file, result);
    }
  }
  std::vector<FailedTest> failures;
  for (const FailedTest& failure : reported) {
    bool is_replaced = false;
    auto [part, end] = failing.equal_range(failure.test.name.empty() ? failure.test.file : "");
    for (; part != end; ++part) {
      const TestResult& result = part->second;
      if (failure.test.class_name.empty() || failure.test.class_name == result.test.class_name) {
        is_replaced = true;
        if (seen.insert(result.test).second) {
          failures.push_back({result.test, result.error, result.traceback, failure.variables});
        }
      }
    }
    if (!is_replaced) {
      failures.push_back(failure);
    }
  }
  return failures;
}

std::string why_unverifiable(const TestResult& result) {
  const std::string reason = shorten(first_line(result.error), 300);
  if (!result.doubt.empty()) {
    return result.doubt;
  }
  if (result.verdict == Verdict::xfailed) {
    return "an expected-failure marker hides its failure here: " + reason;
  }
  return (result.verdict == Verdict::skipped ? "skipped here: " : "not found here: ") + reason;
}

void judge(Reproduction& reproduction) {
  const TestResult& result = reproduction.result;
  const auto conclude = [&](Finding finding, std::string note) {
    reproduction.finding = finding;
    reproduction.note = std::move(note);
  };
  const std::string runs = counted(static_cast<std::size_t>(reproduction.runs), "run");
  if (result.passed()) {
    conclude(Finding::passes, "passes alone in " + runs);
  } else if (!result.failed()) {
    conclude(Finding::cannot_verify, why_unverifiable(result));
  } else if (reproduction.failures < reproduction.runs) {
    conclude(Finding::flaky, fmt::format("flaky: failed {} of {} ({}%)", reproduction.failures, runs,
                                         100 * reproduction.failures / reproduction.runs));
  } else if (same_error(reproduction.reported.error, result.error)) {
    conclude(Finding::reproduced,
             fmt::format("reproduced alone with the reported error, in {} of {}", reproduction.failures, runs));
  } else {
    conclude(Finding::other_error, "fails here with another error: " + shorten(first_line(result.error), 300));
  }
}

void count_repeat(Reproduction& reproduction, TestResult result) {
  if (!result.passed() && !result.failed()) {
    return;
  }
  ++reproduction.runs;
  reproduction.failures += result.failed() ? 1 : 0;
  const bool is_as_reported =
      reproduction.result.failed() && same_error(reproduction.reported.error, reproduction.result.error);
  if (result.failed() && !is_as_reported) {
    reproduction.result = std::move(result);
  }
  judge(reproduction);
}

void repeat(Runner& runner, const FreshBuild& build, std::vector<Reproduction>& reproductions,
            const RepeatBudget& budget, double start_up_seconds) {
  std::vector<Reproduction*> chosen;
  double round_seconds = 0;
  for (Reproduction& one : reproductions) {
    const bool is_whole_that_ran = one.reported.test.name.empty() && one.result.passed();
    if (one.finding == budget.finding && one.result.seconds < kTooLongToRepeatSeconds && !is_whole_that_ran) {
      chosen.push_back(&one);
      round_seconds += start_up_seconds + one.result.seconds;
    }
  }
  if (chosen.empty()) {
    return;
  }
  std::vector<TestRequest> requests;
  for (int round = 0; round < budget.least || (round < budget.most && (round + 1) * round_seconds < budget.seconds);
       ++round) {
    for (const Reproduction* one : chosen) {
      requests.push_back({one->reported.test, one->reported.variables});
    }
  }
  std::size_t index = 0;
  for (TestResult& result : runner.run_alone(build, requests)) {
    count_repeat(*chosen[index++ % chosen.size()], std::move(result));
  }
}

}  // namespace

std::vector<Reproduction> reproduce(Runner& runner, const FreshBuild& build, const std::vector<FailedTest>& reported) {
  std::vector<Reproduction> reproductions;
  std::vector<TestRequest> requests;
  for (FailedTest& failure : with_wholes_replaced(runner, build, reported)) {
    requests.push_back({failure.test, failure.variables});
    reproductions.push_back({.reported = std::move(failure), .result = {}});
  }
  const Stopwatch clock;
  std::size_t index = 0;
  double test_seconds = 0;
  for (TestResult& result : runner.run_alone(build, requests)) {
    Reproduction& reproduction = reproductions[index++];
    test_seconds += result.seconds;
    reproduction.failures = result.failed() ? 1 : 0;
    reproduction.result = std::move(result);
    judge(reproduction);
  }
  const double start_up = std::max(0.0, clock.seconds() - test_seconds) / static_cast<double>(index + 1);
  for (const RepeatBudget& budget : kRepeatBudgets) {
    repeat(runner, build, reproductions, budget, start_up);
  }
  std::map<std::pair<std::string, Environment>, std::vector<Reproduction*>> passing_by_file;
  for (Reproduction& one : reproductions) {
    if (one.finding == Finding::passes && !one.reported.test.name.empty()) {
      passing_by_file[{one.reported.test.file, one.reported.variables}].push_back(&one);
    }
  }
  for (const auto& [file, passing] : passing_by_file) {
    explain_by_order(runner, build, passing, reproductions);
  }
  return reproductions;
}

}  // namespace nightfix
