#include "diagnose/grouping.hpp"

#include <fmt/format.h>

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "diagnose/error_text.hpp"
#include "diagnose/signatures.hpp"
#include "diagnose/terms.hpp"
#include "diagnose/test_topic.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kTitleBytes = 120;
// So many unrelated tests do not begin to fail alike on one night for as many reasons.
constexpr std::size_t kTopicsOfOneCause = 50;

/// What tells apart the failures that share a message.
struct Topic {
  std::string name{};
  std::string file{};

  std::string key() const { return name + "\n" + file; }
};

/// The code that raised the error, unless that is a test or its framework.
std::optional<Topic> raiser_of(const FailedTest& failure) {
  const std::vector<Frame> frames = frames_in(failure.traceback);
  if (frames.empty() || is_test_file(frames.back().file) || is_framework_file(frames.back().file) ||
      contains("/" + frames.back().file, "/test")) {
    return std::nullopt;
  }
  return Topic{fmt::format("{} {}", file_name(frames.back().file), frames.back().function)};
}

/// Each operator, module or optimizer that a def runs over has code of its own.
bool runs_over_table(const TestSite& site) {
  return std::ranges::any_of(parameters_of(site.function), [](const std::string& name) {
    return name == "op" || name.ends_with("_op") || name.starts_with("op_") || name.ends_with("info");
  });
}

Topic subject_of(const TestId& test, const TestSite* site) {
  if (site != nullptr && !site->op.empty()) {
    return {replace_all(site->op, "_refs.", "")};
  }
  const NameParts parts = split_test_name(test);
  if (!parts.op.empty()) {
    return {parts.op};
  }
  if (site != nullptr && !runs_over_table(*site)) {
    return {site->def_name, family_file(site->def.file)};
  }
  return {test.name.empty() ? test.text() : family_name(parts.stem), family_file(test.file)};
}

Topic topic_of(const FailedTest& failure, const Reading& reading, const SiteOf& site_of) {
  if (!reading.is_generic && !reading.is_vague) {
    return {};
  }
  if (const auto raiser = raiser_of(failure); raiser || reading.is_vague) {
    return raiser.value_or(Topic());
  }
  return subject_of(failure.test, site_of ? site_of(failure.test) : nullptr);
}

/// pytest cuts a message to fit its line. One that was cut reads as the longest that begins so, unless two differ.
void complete_cut_messages(std::vector<Reading>& readings) {
  std::map<std::string, Reading> by_key;
  for (const Reading& reading : readings) {
    by_key.try_emplace(reading.key, reading);
  }
  for (Reading& reading : readings) {
    if (!reading.is_cut) {
      continue;
    }
    const auto end = by_key.lower_bound(reading.key + '\xff');
    const Reading& longest = std::prev(end)->second;
    const auto leads_to_longest = [&](const auto& other) { return longest.key.starts_with(other.first); };
    if ((reading.category == Category::undecided || reading.category == longest.category) &&
        std::all_of(by_key.find(reading.key), end, leads_to_longest)) {
      reading = longest;
    }
  }
}

Group new_group(const FailedTest& failure, const Reading& reading, const Topic& topic) {
  const std::string line = failure.error.empty() ? "no error given" : shorten(headline(failure.error), kTitleBytes);
  return {.failures = {},
          .title = topic.name.empty() ? line : fmt::format("{}: {}", trim(topic.name), line),
          .category = reading.category,
          .reasons = {reading.reason},
          .remedy = reading.remedy};
}

}  // namespace

std::vector<Group> group_by_cause(const std::vector<FailedTest>& failures, const SiteOf& site_of,
                                  const std::string& profile_device) {
  std::vector<Reading> readings;
  std::ranges::transform(failures, std::back_inserter(readings),
                         [&](const FailedTest& failure) { return read_error(failure, profile_device); });
  complete_cut_messages(readings);

  std::vector<std::pair<Reading, Topic>> read;
  std::unordered_map<std::string, std::unordered_set<std::string>> topics_by_message;
  for (const FailedTest& failure : failures) {
    Reading& reading = readings[read.size()];
    reading.key += name_of(reading.category);
    Topic topic = topic_of(failure, reading, site_of);
    topics_by_message[reading.key].insert(topic.key());
    read.emplace_back(std::move(reading), std::move(topic));
  }

  std::vector<Group> groups;
  std::unordered_map<std::string, std::size_t> by_key;
  for (std::size_t index = 0; index < failures.size(); ++index) {
    const Reading& reading = read[index].first;
    const std::size_t topics = topics_by_message[reading.key].size();
    const Topic topic = topics < kTopicsOfOneCause ? read[index].second : Topic();
    const auto [found, is_new] = by_key.try_emplace(reading.key + "\n" + topic.key(), groups.size());
    if (is_new) {
      groups.push_back(new_group(failures[index], reading, topic));
      if (topics >= kTopicsOfOneCause) {
        groups.back().reasons.push_back(
            fmt::format("{} unrelated tests or operators fail alike, so they are taken to share a cause.", topics));
      }
    }
    groups[found->second].failures.push_back(failures[index]);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.failures.size(); });
  return groups;
}

}  // namespace nightfix
