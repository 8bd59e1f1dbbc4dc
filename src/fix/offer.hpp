#pragma once

#include <fmt/format.h>

#include "fix/case.hpp"
#include "source/rewrite.hpp"

namespace nightfix {

/// One edit and the tests that it is for.
struct Mend {
  Rewrite rewrite{};
  std::string summary{};  ///< A commit's subject, should this be its only edit.
  /// What it does, in one sentence that no different edit shares. The gates' verdicts are traced by it.
  std::string action{};
  std::vector<TestId> tests{};
  Strings other_files{};
};

using MendMaker = std::function<std::optional<Mend>(const Case&)>;

/// Asks for each case's edit, and fills in its test and the files that share its def.
std::vector<Mend> mends_for(const Problem& problem, const std::vector<Case>& cases, const MendMaker& make);

/// One candidate for each edited file, made of `base` and the mends that still stand. A mend stops standing for a test
/// that failed with it; if mends were turned down together for another reason, they are offered one by one.
/// `base.summary` is for a candidate of several mends, and takes the file's name at its end.
std::vector<Candidate> offer(const Problem& problem, const Candidate& base, const std::vector<Mend>& mends);

/// Whether the gates have turned down that action for that test.
bool was_rejected(const Problem& problem, const std::string& action, const TestId& test);
/// What the test did under each rejected candidate of that recipe, oldest first.
std::vector<const TestResult*> results_under(const Problem& problem, const std::string& recipe, const TestId& test);

/// `code`, for a commit message.
std::string quoted_code(Node node);

}  // namespace nightfix
