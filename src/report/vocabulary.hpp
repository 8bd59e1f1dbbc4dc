#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "report/report.hpp"
#include "report/text_pattern.hpp"

namespace nightfix {

/// An entry of data/rules/report-words.toml.
const TextPattern& report_words(std::string_view name);
inline bool says(std::string_view name, std::string_view text) { return report_words(name).found_in(text); }

/// The literals that make a line deep inside a long log worth reading.
const Strings& wake_literals();

/// A rule of data/rules/report-evidence.toml, or a user's.
struct EvidenceRule {
  std::optional<JobKind> kind;
  int score = 0;
  bool prefers_last = false;
  Strings literals;  ///< The pattern is tried only on lines that hold one of these.
  TextPattern pattern;
};

std::vector<EvidenceRule> built_in_evidence_rules();

enum class Gist { neutral, failing, passing, flaky };

/// What a heading or a clause says of the tests that it speaks of.
Gist gist_of(std::string_view words);
/// The same for text that starts with a status, such as "Failed (timeout)". What follows the status is ignored.
Gist status_at_start(std::string_view text);
/// What the words beside a test say of it. Where `around` says that it fails, only a plain pass overrules that.
Gist gist_of_remark(std::string_view remark, Gist around);
/// The kind of job that a name such as "Lint" or "linux / build" stands for.
std::optional<JobKind> kind_of_job(std::string_view name);

}  // namespace nightfix
