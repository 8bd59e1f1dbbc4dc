#pragma once

#include "workflow/run.hpp"

namespace nightfix {

/// Builds the fix branch. If that fails, finds the guilty commit and writes the brief.
/// False, with nothing recorded, if it builds and the job may have failed in its tests.
bool diagnose_build_job(Run& run);

}  // namespace nightfix
