#include "commands/command.hpp"

namespace nightfix {

// Each is defined in the file of its name.
CommandSpec parse_command();
CommandSpec config_command();

std::vector<CommandSpec> all_commands() {
  return {
      parse_command(),
      config_command(),
  };
}

}  // namespace nightfix
