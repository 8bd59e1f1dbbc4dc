#pragma once

#include <optional>
#include <string>

#include "fix/candidate.hpp"
#include "workflow/run.hpp"

namespace nightfix {

/// An edit that no recipe made, and what its author says of it. Texts may be empty.
struct OutsideEdit {
  Patch patch;
  std::string summary;
  std::string solution;
  bool is_by_agent = false;
};

/// Reviews the edit, puts it through the gates for those reproduced failures, and settles the ones that it mends.
/// Gives the reason unless it was committed.
std::optional<std::string> judge_outside_edit(Run& run, const OutsideEdit& edit, const std::vector<TestId>& tests);

}  // namespace nightfix
