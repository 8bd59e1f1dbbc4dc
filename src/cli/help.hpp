#pragma once

#include <string>
#include <vector>

#include "commands/command.hpp"

namespace nightfix {

inline constexpr const char* kPurpose = "turns a CI failure report into verified commits";

/// "--json", "--at REV" or "REPORT...".
std::string usage_of(const Option& option);
/// "bisect --good REV --bad REV [OPTION...] TEST...".
std::string usage_of(const CommandSpec& command);

std::string program_help(const std::vector<CommandSpec>& commands);
std::string command_help(const CommandSpec& command);

}  // namespace nightfix
