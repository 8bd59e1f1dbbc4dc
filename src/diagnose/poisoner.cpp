#include "diagnose/poisoner.hpp"

#include <fmt/format.h>

#include <span>

#include "diagnose/triage.hpp"

namespace nightfix {
namespace {

/// Some files take a day, so only the tests nearest before the failures are tried.
constexpr std::size_t kMostEarlierTests = 2000;
constexpr int kMostPoisonerSearches = 4;

using Victims = std::vector<Reproduction*>;

class OrderSearch {
 public:
  OrderSearch(Runner& runner, const FreshBuild& build, const FailedTest& example)
      : runner_(runner),
        build_(build),
        variables_(example.variables),
        order_(runner.list_tests(build, {example.test, variables_})) {
    for (const TestId& test : order_) {
      places_.emplace(test, places_.size());
    }
  }

  std::size_t place_of(const Reproduction& reproduction) const {
    const auto found = places_.find(reproduction.reported.test);
    return found == places_.end() ? order_.size() : found->second;
  }

  void explain(Victims passing) {
    std::erase_if(passing, [&](const Reproduction* one) { return place_of(*one) == order_.size(); });
    std::ranges::sort(passing, {}, [&](const Reproduction* one) { return place_of(*one); });
    if (passing.empty() || place_of(*passing.back()) == 0) {
      return;
    }
    const std::size_t end = place_of(*passing.back());
    first_ = end - std::min(end, kMostEarlierTests);
    for (Reproduction* one : passing) {
      if (place_of(*one) > first_) {
        one->note += fmt::format(", and after the {} before it", counted(place_of(*one) - first_, "test"));
      }
    }
    Victims victims = failing_among(tests_between(first_, end + 1), passing);
    for (int searches = 0; !victims.empty() && searches < kMostPoisonerSearches; ++searches) {
      blame_for_first(victims);
    }
    for (Reproduction* victim : victims) {
      victim->finding = Finding::order_dependent;
      victim->note = "passes alone, and fails as reported after the earlier tests of its file";
    }
  }

 private:
  std::vector<TestId> tests_between(std::size_t begin, std::size_t end) const {
    const auto tests = std::span(order_).subspan(begin, end - begin);
    return {tests.begin(), tests.end()};
  }

  /// Runs the tests in one process. Returns the candidates that failed there as reported.
  Victims failing_among(const std::vector<TestId>& tests, Victims candidates) {
    std::vector<TestRequest> requests;
    for (const TestId& test : tests) {
      requests.push_back({test, variables_});
    }
    std::map<TestId, std::string> errors;
    for (const TestResult& result : runner_.run_together(build_, requests)) {
      if (result.failed()) {
        errors[result.test] = result.error;
      }
    }
    std::erase_if(candidates, [&](const Reproduction* one) {
      const auto error = errors.find(one->reported.test);
      return error == errors.end() || !same_error(one->reported.error, error->second);
    });
    return candidates;
  }

  Victims failing_after(std::vector<TestId> tests, const Victims& candidates) {
    for (const Reproduction* candidate : candidates) {
      tests.push_back(candidate->reported.test);
    }
    return failing_among(tests, candidates);
  }

  /// Finds the test with which the first victim begins to fail, and takes all that it explains off the list.
  void blame_for_first(Victims& victims) {
    Reproduction& victim = *victims.front();
    std::size_t harmless = first_;
    std::size_t harmful = place_of(victim);
    while (harmful > harmless + 1) {
      const std::size_t middle = harmless + (harmful - harmless) / 2;
      (failing_after(tests_between(first_, middle), {&victim}).empty() ? harmless : harmful) = middle;
    }
    const TestId poisoner = order_[harmless];
    const Victims poisoned = harmful > harmless ? failing_after({poisoner}, victims) : Victims();
    for (Reproduction* one : poisoned) {
      one->finding = Finding::order_dependent;
      one->poisoner = poisoner;
      one->note = fmt::format("passes alone, and fails as reported after {}", poisoner.text());
    }
    if (!has(poisoned, &victim) && harmful > harmless &&
        !failing_after(tests_between(first_, harmful), {&victim}).empty()) {
      victim.finding = Finding::order_dependent;
      victim.poisoner = poisoner;
      victim.note = fmt::format("passes alone, and fails as reported after {} together with tests before that one",
                                poisoner.text());
    } else if (!has(poisoned, &victim)) {
      victim.finding = Finding::flaky;
      victim.note = fmt::format("flaky: failed 1 of {} runs, once among the tests of its file", ++victim.runs);
      victim.failures = 1;
    }
    std::erase_if(victims, [](const Reproduction* one) { return one->finding != Finding::passes; });
  }

  Runner& runner_;
  const FreshBuild& build_;
  Environment variables_;
  std::vector<TestId> order_;
  std::map<TestId, std::size_t> places_;
  std::size_t first_ = 0;
};

bool takes_its_process_down(const TestResult& result) {
  return result.failed() &&
         (result.verdict == Verdict::crashed || result.verdict == Verdict::timed_out || result.broke_device);
}

}  // namespace

void explain_by_order(Runner& runner, const FreshBuild& build, const std::vector<Reproduction*>& passing,
                      const std::vector<Reproduction>& all) {
  const FailedTest& example = passing.front()->reported;
  OrderSearch search(runner, build, example);
  search.explain(passing);
  const Reproduction* crash = nullptr;
  for (const Reproduction& other : all) {
    if (takes_its_process_down(other.result) && other.reported.test.file == example.test.file &&
        (crash == nullptr || search.place_of(other) < search.place_of(*crash))) {
      crash = &other;
    }
  }
  for (Reproduction* one : passing) {
    if (crash != nullptr && one->finding == Finding::passes && search.place_of(*crash) < search.place_of(*one)) {
      one->note = fmt::format("passes alone; probably dragged down by {}, which runs before it and {}",
                              crash->reported.test.text(),
                              crash->result.broke_device ? "leaves the device unusable" : "takes its process down");
    }
  }
}

}  // namespace nightfix
