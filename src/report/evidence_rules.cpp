#include "report/evidence_rules.hpp"

#include "util/error.hpp"

namespace nightfix {
namespace {

constexpr int kAboveBuiltIn = 100;
constexpr int kSureScore = 75;
constexpr int kAftermathScore = 12;

/// Text that every match must hold: the plain start of an expression with no alternatives. Empty if too short.
std::string required_literal(std::string_view regex) {
  static const TextPattern kPlainStart(R"(^\^?([\w :,;=<>/'"!@#%&\-]{4,})(?:$|[^?*{]))");
  const auto start = contains(regex, "|") ? std::nullopt : kPlainStart.find(regex);
  return start ? std::string((*start)[1]) : "";
}

EvidenceRule users_rule(const LogPattern& given) {
  EvidenceRule rule{
      .kind = named<JobKind>(given.kind), .score = kAboveBuiltIn, .literals = {}, .pattern = TextPattern(given.regex)};
  if (const std::string fault = rule.pattern.fault(); !fault.empty()) {
    throw Error("the log pattern '" + given.regex + "' is not valid: " + fault,
                "Correct it in the settings; the syntax is RE2's.");
  }
  if (!rule.kind || rule.kind == JobKind::none) {
    throw Error("the log pattern '" + given.regex + "' has the kind '" + given.kind + "'",
                "Use test, build, lint or infra.");
  }
  if (const std::string literal = required_literal(given.regex); !literal.empty()) {
    rule.literals.push_back(literal);
  }
  return rule;
}

}  // namespace

EvidenceRules::EvidenceRules(const std::vector<LogPattern>& user_patterns) : rules_(built_in_evidence_rules()) {
  std::transform(user_patterns.begin(), user_patterns.end(), std::back_inserter(rules_), users_rule);
  std::stable_sort(rules_.begin(), rules_.end(), [](auto& left, auto& right) { return left.score > right.score; });
  Strings literals = wake_literals();
  for (std::size_t rule = 0; rule < rules_.size(); ++rule) {
    for (const std::string& literal : rules_[rule].literals) {
      add_once(literals, literal);
      rules_by_literal_.resize(literals.size());
      rules_by_literal_[static_cast<std::size_t>(std::find(literals.begin(), literals.end(), literal) -
                                                 literals.begin())]
          .push_back(rule);
    }
    if (rules_[rule].literals.empty()) {
      unfiltered_.push_back(rule);
    }
  }
  literals_.emplace(std::move(literals));
}

void EvidenceRules::read(const ReportLine& line, ReportFindings& findings) {
  std::string_view text = trim(line.text);
  if (text.size() > 2 && text.starts_with('`') && text.ends_with('`')) {
    text = text.substr(1, text.size() - 2);  // As bots quote a log's line.
  }
  std::vector<std::size_t> candidates = unfiltered_;
  for (const std::size_t literal : literals_->present_in(text)) {
    candidates.insert(candidates.end(), rules_by_literal_[literal].begin(), rules_by_literal_[literal].end());
  }
  std::sort(candidates.begin(), candidates.end());
  const auto best = std::find_if(candidates.begin(), candidates.end(),
                                 [&](std::size_t rule) { return rules_[rule].pattern.found_in(text); });
  if (best != candidates.end() && (rules_[*best].score >= kAboveBuiltIn || !says("harmless_line", text))) {
    const EvidenceRule& rule = rules_[*best];
    // Once a step has failed, uploads and clean-ups fail in its wake.
    const bool is_aftermath =
        findings.step_has_failed && rule.score < kSureScore && rule.kind.value_or(JobKind::infra) == JobKind::infra;
    findings.add_evidence({.line = quoted_line(line.number, text),
                           .score = is_aftermath ? std::min(rule.score, kAftermathScore) : rule.score,
                           .kind = rule.kind,
                           .prefers_last = rule.prefers_last && !is_aftermath});
    findings.step_has_failed = findings.step_has_failed || contains(text, "Process completed with exit code");
  }
}

}  // namespace nightfix
