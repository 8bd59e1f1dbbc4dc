#include "present/triage_view.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "checkout/git.hpp"
#include "present/table.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kTriageTestsShown = 5;
constexpr std::size_t kTriageSuspectsShown = 5;

struct FileShare {
  std::size_t failures = 0;
  std::set<std::size_t> groups;
};

std::map<std::string, FileShare> shares_by_file(const std::vector<Group>& groups) {
  std::map<std::string, FileShare> files;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    for (const FailedTest& failure : groups[index].failures) {
      ++files[failure.test.file].failures;
      files[failure.test.file].groups.insert(index);
    }
  }
  return files;
}

Json group_json(const Group& group) {
  Json json{{"title", group.title},      {"category", name_of(group.category)},
            {"reasons", group.reasons},  {"remedy", or_null(group.remedy)},
            {"suspects", Json::array()}, {"tests", Json::array()}};
  for (const FailedTest& failure : group.failures) {
    json["tests"].push_back(failure.test.text());
  }
  for (const Suspect& suspect : group.suspects) {
    json["suspects"].push_back({{"commit", suspect.commit},
                                {"subject", suspect.subject},
                                {"nested", suspect.is_nested},
                                {"score", std::round(suspect.score * 100) / 100},
                                {"reasons", suspect.reasons}});
  }
  return json;
}

std::string group_text(const Group& group, std::size_t number) {
  Table rows;
  const auto add = [&](const char* label, const Strings& lines) {
    for (const std::string& line : lines) {
      rows.add({{std::exchange(label, ""), Tone::dim}, line});
    }
  };
  Strings tests;
  for (std::size_t index = 0; index < std::min(group.failures.size(), kTriageTestsShown); ++index) {
    tests.push_back(group.failures[index].test.text());
  }
  if (group.failures.size() > tests.size()) {
    tests.push_back(fmt::format("and {} more", group.failures.size() - tests.size()));
  }
  Strings suspects;
  for (std::size_t index = 0; index < std::min(group.suspects.size(), kTriageSuspectsShown); ++index) {
    const Suspect& suspect = group.suspects[index];
    suspects.push_back(fmt::format("{}{} {} ({})", short_hash(suspect.commit), suspect.is_nested ? " (nested)" : "",
                                   shorten(suspect.subject, 70), suspect.reasons.front()));
  }
  add("tests", tests);
  add("why", group.reasons);
  add("remedy", group.remedy.empty() ? Strings() : Strings{group.remedy});
  add("suspects", suspects);
  const Tone tone = group.category == Category::undecided ? Tone::warning : Tone::good;
  return fmt::format("{} [{}]\n{}\n", paint(fmt::format("{}. {}", number, group.title), Tone::strong),
                     paint(name_of(group.category), tone), rows.text());
}

}  // namespace

Json triage_json(const std::vector<Group>& groups) {
  Json json{{"groups", Json::array()}, {"files", Json::array()}};
  for (const Group& group : groups) {
    json["groups"].push_back(group_json(group));
  }
  for (const auto& [file, share] : shares_by_file(groups)) {
    json["files"].push_back({{"file", or_null(file)}, {"failures", share.failures}, {"groups", share.groups}});
  }
  return json;
}

std::string triage_text(const std::vector<Group>& groups) {
  std::string text;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    text += group_text(groups[index], index + 1);
  }
  Table files({"file", "failures", "causes"});
  for (const auto& [file, share] : shares_by_file(groups)) {
    Strings numbers;
    for (const std::size_t index : share.groups) {
      numbers.push_back(std::to_string(index + 1));
    }
    files.add({file.empty() ? "(not named)" : file, std::to_string(share.failures), shorten(join(numbers, ", "), 60)});
  }
  return groups.empty() ? "The report names no failure.\n" : text + files.text();
}

}  // namespace nightfix
