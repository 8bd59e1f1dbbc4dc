#include "runner/job.hpp"

#include <numeric>

namespace nightfix {
namespace {

/// Fewer tests are not worth loading their file again.
constexpr std::size_t kLeastShard = 200;

}  // namespace

bool is_long(std::size_t tests) { return tests >= 2 * kLeastShard; }

std::vector<Strings> cut_into_shards(const Strings& tests, std::size_t most) {
  const std::size_t count = std::clamp<std::size_t>(tests.size() / kLeastShard, 1, most);
  std::vector<Strings> shards(count);
  for (std::size_t index = 0; index < tests.size(); ++index) {
    shards[index * count / tests.size()].push_back(tests[index]);
  }
  return shards;
}

std::vector<std::size_t> longest_first(const std::vector<TestJob>& jobs) {
  std::vector<std::size_t> order(jobs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return jobs[index].expected_seconds; });
  return order;
}

}  // namespace nightfix
