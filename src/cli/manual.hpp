#pragma once

#include <string>
#include <vector>

#include "commands/command.hpp"

namespace nightfix {

/// nightfix(1), in roff.
std::string manual_page(const std::vector<CommandSpec>& commands);

}  // namespace nightfix
