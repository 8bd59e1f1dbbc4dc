#pragma once

#include "commands/command.hpp"

namespace nightfix {

/// `nightfix mcp`, which serves the other commands on standard input and output until the input ends.
CommandSpec mcp_command();

}  // namespace nightfix
