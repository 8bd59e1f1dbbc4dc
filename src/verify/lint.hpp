#pragma once

#include <optional>
#include <string>

#include "checkout/workspace.hpp"

namespace nightfix {

struct LintResult {
  std::string command;  ///< As a person would type it; empty if no linter is set.
  bool is_clean = true;
  std::string findings{};
  Patch rewrites{};  ///< What its fixers would change in those files. Not applied.
};

/// Without those that a linter for one language would take for that language, and spoil.
Strings paths_for_linter(const Strings& linter, Strings paths);
/// The linter of the repository that owns those paths, with the paths appended. Nothing if none of them is for it.
std::optional<Command> lint_command(const Checkout& checkout, const Strings& paths);

/// Lints files of one repository, and leaves the work tree as it was. They are clean if, once the fixers have
/// nothing more to change, the linter succeeds.
LintResult lint_files(const Checkout& checkout, Workspace& workspace, const Strings& paths);

}  // namespace nightfix
