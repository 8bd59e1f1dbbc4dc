#pragma once

#include <functional>
#include <string>
#include <vector>

#include "report/report.hpp"
#include "verify/lint.hpp"

namespace nightfix {

struct LintFinding {
  std::string file;  ///< Empty if the linter named no place.
  std::string line;
  std::string message;

  bool operator==(const LintFinding&) const = default;
  /// `file:line: message`
  std::string text() const;
};

using LintFindings = std::vector<LintFinding>;

/// What is left when the fixers are done. A linter that failed gives at least one.
LintFindings findings_of(const LintResult& result);
/// One finding for each file that a fixer would rewrite.
LintFindings rewrites_of(const LintResult& result);
/// Takes out of `findings` those that `earlier` has too, wherever in their files they have moved, and returns them.
LintFindings take_shared(LintFindings& findings, const LintFindings& earlier,
                         const std::function<bool(const LintFinding&)>& may_be_old);
/// CI's findings in those files that were neither `seen` here nor can be what the fixers' `rewrites` mend.
LintFindings not_met_here(const std::vector<Evidence>& log, const Strings& files, const LintFindings& seen,
                          const Patch& rewrites);
/// The code without what a formatter may add or take away.
std::string without_layout(std::string code);
/// One a line, cut off after a screenful.
std::string listing_of(const LintFindings& findings);

}  // namespace nightfix
