#include "commands/command.hpp"

namespace nightfix {

// Each is defined in the file of its name.
CommandSpec config_command();

std::vector<CommandSpec> all_commands() {
  return {
      config_command(),
  };
}

}  // namespace nightfix
