#pragma once

#include "workflow/run.hpp"

namespace nightfix {

/// Lints the change on the fix branch, with no build, and makes one commit if that leaves it no finding of its own.
/// False, with nothing recorded, if the job's kind is unknown and lint is not what fails.
bool mend_lint_job(Run& run);

}  // namespace nightfix
