#pragma once

#include <string>

#include "workflow/record.hpp"

namespace nightfix {

/// Short enough for a step summary on GitHub, whatever the size of the run.
std::string run_markdown(const RunRecord& run);

}  // namespace nightfix
