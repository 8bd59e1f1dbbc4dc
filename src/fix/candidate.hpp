#pragma once

#include <string>
#include <vector>

#include "checkout/patch.hpp"
#include "diagnose/group.hpp"
#include "runner/result.hpp"
#include "source/source_tree.hpp"

namespace nightfix {

enum class CandidateKind {
  fix,           ///< Committed if its tests pass.
  skip,          ///< Committed if its tests are skipped; never called a fix.
  needs_review,  ///< Goes through the same gates, and is then saved as a patch instead of committed.
};
constexpr auto names_of(CandidateKind /*unused*/) { return std::array{"fix", "skip", "needs-review"}; }

/// An unverified edit. Its files all belong to one repository.
struct Candidate {
  std::string recipe;
  CandidateKind kind = CandidateKind::fix;
  Category category = Category::undecided;  ///< What the cause was, if this edit mends it.
  Patch patch{};
  std::string summary{};  ///< The commit's subject, without a prefix.
  std::string motivation{};
  std::string solution{};
  std::vector<TestId> tests{};   ///< The failures that it is for: all of the group or some.
  Strings other_files{};         ///< Other test files that use the edited def or entry; they are verified too.
  std::string tracking_issue{};  ///< For a skip: a draft in Markdown.
};

/// A candidate that the gates turned down, so that a recipe can narrow it or take the next step.
struct Rejection {
  Candidate candidate;
  std::string reason;
  /// With the patch applied: its own tests that did not pass, or the file's other tests that got worse.
  std::vector<TestResult> results{};
};

struct Problem {
  const Group& group;  ///< The failures still open, with resolved ids; in a run, with their local errors.
  SourceTree& tree;
  std::vector<Rejection> rejections{};
  std::string skip_reason{};  ///< Set when the user asks for a skip.
  /// False for `propose`. Nothing will run then, so an edit may not reach past the reported tests on trial.
  bool will_be_verified = true;
};

/// Every recipe's candidates against the work tree as it is, best first. The gates take the first that they have
/// not tried, and ask again after each verdict.
std::vector<Candidate> propose(const Problem& problem);

}  // namespace nightfix
