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

/// Of "passed -> failed", the status that holds now.
std::string_view after_change(std::string_view text) {
  std::string_view rest = text;
  const bool has_changed = report_words("status_before_arrow").consume(rest) &&
                           (says("status_failed", rest) || says("status_passed_alone", rest));
  return has_changed ? rest : text;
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
  if (!says("failing", words) && !says("passing", words)) {
    return says("flaky", words) ? Gist::flaky : Gist::neutral;
  }
  const std::string rest = report_words("no_failure").replaced(words, " ");
  if (says("surely_failing", rest)) {
    return Gist::failing;
  }
  if (!says("failing", rest) || says("surely_passing", rest)) {
    return Gist::passing;
  }
  return says("flaky", words) ? Gist::flaky : Gist::failing;
}

Gist status_at_start(std::string_view text) {
  text = after_change(text);
  if (says("status_failed", text)) {
    return Gist::failing;
  }
  return says("status_passed", text) ? Gist::passing : Gist::neutral;
}

Gist gist_of_remark(std::string_view remark, Gist around) {
  const Gist status = status_at_start(remark);
  if (status == Gist::failing || says("status_passed_alone", after_change(remark))) {
    return status;
  }
  const Gist gist = gist_of(remark);
  if (gist == Gist::failing || says("passes_elsewhere", remark)) {
    return Gist::neutral;
  }
  const bool is_sure = gist == Gist::passing && says("surely_passing", remark);
  const bool is_likely = status == Gist::passing || (gist == Gist::passing && says("no_failure", remark));
  return is_sure || (is_likely && around != Gist::failing) ? Gist::passing : Gist::neutral;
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
