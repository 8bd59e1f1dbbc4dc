#pragma once

#include <string>
#include <vector>

#include "commands/command.hpp"

namespace nightfix {

/// For bash, zsh or fish. Throws Error for any other shell.
std::string completion_script(const std::string& shell, const std::vector<CommandSpec>& commands);

}  // namespace nightfix
