#pragma once

#include <vector>

#include "report/literal_set.hpp"
#include "report/report_findings.hpp"
#include "report/report_line.hpp"
#include "report/vocabulary.hpp"

namespace nightfix {

/// The rules for telling lines, built in and the user's, behind the literals that they need.
class EvidenceRules {
 public:
  /// Throws if a user's pattern is not valid.
  explicit EvidenceRules(const std::vector<LogPattern>& user_patterns);

  void read(const ReportLine& line, ReportFindings& findings);
  /// The rules' literals, and those of every other reader.
  LiteralSet& literals() { return *literals_; }
  /// A user's pattern may need no literal at all.
  bool needs_every_line() const { return !unfiltered_.empty(); }

 private:
  std::vector<EvidenceRule> rules_;
  std::vector<std::vector<std::size_t>> rules_by_literal_;
  std::vector<std::size_t> unfiltered_;
  std::optional<LiteralSet> literals_;
};

}  // namespace nightfix
