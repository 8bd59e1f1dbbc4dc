#include "report/vocabulary.hpp"

#include <toml++/toml.h>

#include <unordered_map>

#include "util/embedded.hpp"

namespace nightfix {
namespace {

Strings strings_in(const toml::node& array) {
  Strings strings;
  for (const auto& element : *array.as_array()) {
    strings.push_back(element.as_string()->get());
  }
  return strings;
}

struct Vocabulary {
  Vocabulary() {
    for (const auto& [name, alternatives] : *file["words"].as_table()) {
      patterns.emplace(name.str(), "(?i)" + join(strings_in(alternatives), "|"));
    }
  }

  const toml::table file = toml::parse(embedded("rules/report-words.toml"));
  const Strings wake = strings_in(file.at("wake"));
  std::unordered_map<std::string_view, TextPattern> patterns;
};

const Vocabulary& vocabulary() {
  static const Vocabulary kLoaded;
  return kLoaded;
}

}  // namespace

const TextPattern& report_words(std::string_view name) {
  const auto found = vocabulary().patterns.find(name);
  if (found == vocabulary().patterns.end()) {
    throw std::logic_error("report-words.toml has no entry " + std::string(name));
  }
  return found->second;
}

const Strings& wake_literals() { return vocabulary().wake; }

std::vector<EvidenceRule> built_in_evidence_rules() {
  const toml::table file = toml::parse(embedded("rules/report-evidence.toml"));
  std::vector<EvidenceRule> rules;
  for (const auto& [kind, entries] : file) {
    for (const auto& element : *entries.as_array()) {
      const toml::table& entry = *element.as_table();
      rules.push_back({.kind = named<JobKind>(kind.str()),
                       .score = entry["score"].value_or(0),
                       .prefers_last = entry["last"].value_or(false),
                       .literals = strings_in(entry.at("literals")),
                       .pattern = TextPattern(entry["regex"].value_or(std::string()))});
    }
  }
  return rules;
}

Gist gist_of(std::string_view words) {
  if (trim(words).size() < 2) {
    return Gist::neutral;
  }
  const bool fails = says("failing", words);
  if (!fails && !says("passing", words)) {
    return says("flaky", words) ? Gist::flaky : Gist::neutral;
  }
  if (says("surely_failing", words)) {
    return Gist::failing;
  }
  if (!fails || says("surely_passing", words)) {
    return Gist::passing;
  }
  return says("flaky", words) ? Gist::flaky : Gist::failing;
}

Gist status_at_start(std::string_view text) {
  if (says("status_failed", text)) {
    return Gist::failing;
  }
  return says("status_passed", text) ? Gist::passing : Gist::neutral;
}

std::optional<JobKind> kind_of_job(std::string_view name) {
  for (const JobKind kind : {JobKind::lint, JobKind::infra, JobKind::test, JobKind::build}) {
    if (says("job_" + name_of(kind), name)) {
      return kind;
    }
  }
  return std::nullopt;
}

}  // namespace nightfix
