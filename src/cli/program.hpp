#pragma once

#include <vector>

#include "commands/command.hpp"

namespace nightfix {

/// The working commands, then those that describe or serve them: mcp, completions, manual, version and help.
std::vector<CommandSpec> program_commands();

}  // namespace nightfix
