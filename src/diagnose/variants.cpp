#include "diagnose/variants.hpp"

#include <fmt/format.h>

#include "diagnose/triage.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kGroupsCompared = 50;

/// `TestOpsXPU::test_x_xpu_float32` on the CPU is `TestOpsCPU::test_x_cpu_float32`. Inductor's classes say GPU or Gpu.
std::optional<TestId> variant_for(TestId test, const std::string& own, const std::string& device) {
  const std::size_t suffix = test.name.rfind("_" + own);
  if (device == own || suffix == std::string::npos || split_generated_name(test).device != own) {
    return std::nullopt;
  }
  test.name.replace(suffix + 1, own.size(), device);
  if (test.class_name.ends_with(upper(own))) {
    test.class_name.replace(test.class_name.size() - own.size(), own.size(), upper(device));
  } else if (device == "cpu") {
    test.class_name = replace_all(replace_all(test.class_name, "GPU", "Cpu"), "Gpu", "Cpu");
  }
  return test;
}

void judge_variant(Group& group, const std::string& device, const TestResult& result) {
  const std::string variant = fmt::format("The {} variant, {},", upper(device), result.test.name);
  if (result.passed()) {
    group.reasons.push_back(variant + " passes.");
  } else if (result.failed() && !same_error(group.failures.front().error, result.error)) {
    group.reasons.push_back(
        fmt::format("{} fails in another way: {}", variant, shorten(first_line(result.error), 120)));
  } else if (result.failed()) {
    group.reasons.push_back(variant + " fails in the same way, so the fault is not this device's alone.");
    // Inductor's code generator is a backend that the devices share.
    if (!contains(result.error, "CppCompileError")) {
      group.category = Category::upstream_regression;
    }
  }
}

}  // namespace

void compare_with_variants(Runner& runner, const FreshBuild& build, std::vector<Group>& groups) {
  const std::string& own = build.checkout().settings.device;
  std::vector<TestRequest> requests;
  std::vector<std::pair<Group*, std::string>> askers;
  for (Group& group : groups) {
    if (own.empty() || askers.size() >= 2 * kGroupsCompared ||
        !has(std::array{Category::undecided, Category::backend_bug, Category::upstream_regression}, group.category)) {
      continue;
    }
    for (const std::string device : {"cpu", "cuda"}) {
      for (const FailedTest& failure : group.failures) {
        if (const auto variant = variant_for(failure.test, own, device)) {
          requests.push_back({*variant, failure.variables});
          askers.emplace_back(&group, device);
          break;
        }
      }
    }
  }
  const std::vector<TestResult> results =
      requests.empty() ? std::vector<TestResult>() : runner.run_together(build, requests);
  for (std::size_t index = 0; index < results.size(); ++index) {
    judge_variant(*askers[index].first, askers[index].second, results[index]);
  }
}

}  // namespace nightfix
