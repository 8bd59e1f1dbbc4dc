#pragma once

#include <vector>

#include "commands/command.hpp"

namespace nightfix {

struct Invocation {
  const CommandSpec* command = nullptr;
  Arguments arguments;
};

/// The common options may stand before the command. --help and --version become the commands of those names.
/// Operands are kept byte for byte. Throws Error for any mistake.
Invocation parse_command_line(const Strings& words, const std::vector<CommandSpec>& commands);

/// Throws Error, with the nearest name, if there is no such command.
const CommandSpec& command_named(const std::string& name, const std::vector<CommandSpec>& commands);

}  // namespace nightfix
