#include "diagnose/triage.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "diagnose/error_text.hpp"
#include "diagnose/signatures.hpp"
#include "diagnose/test_name.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kTitleBytes = 120;

/// What a test is about: its operator, or else its def in its file.
struct Topic {
  std::string name;
  std::string file{};
};

Topic topic_of(const TestId& test) {
  const NameParts parts = split_test_name(test.name);
  if (!parts.op.empty()) {
    return {parts.op};
  }
  return {test.name.empty() ? test.text() : parts.stem, test.file};
}

Group new_group(const FailedTest& failure, const Reading& reading, const Topic& topic) {
  const std::string line = failure.error.empty() ? "Fails" : shorten(headline(failure.error), kTitleBytes);
  return {.failures = {},
          .title = reading.is_generic ? fmt::format("{}: {}", topic.name, line) : line,
          .category = reading.category,
          .reasons = {reading.reason},
          .remedy = reading.remedy};
}

}  // namespace

std::vector<Group> triage(const std::vector<FailedTest>& failures) {
  std::vector<Group> groups;
  std::unordered_map<std::string, std::size_t> by_key;
  for (const FailedTest& failure : failures) {
    const Reading reading = read_error(failure);
    const Topic topic = reading.is_generic ? topic_of(failure.test) : Topic();
    const std::string key =
        fmt::format("{}\n{}\n{}\n{}", name_of(reading.category), reading.key, topic.name, topic.file);
    const auto [found, is_new] = by_key.try_emplace(key, groups.size());
    if (is_new) {
      groups.push_back(new_group(failure, reading, topic));
    }
    groups[found->second].failures.push_back(failure);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.failures.size(); });
  return groups;
}

std::vector<Group> triage(const std::vector<FailedTest>& failures, SourceTree& /*tree*/,
                          const HistoryRange& /*range*/) {
  return triage(failures);
}

}  // namespace nightfix
