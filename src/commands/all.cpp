#include "commands/command.hpp"

namespace nightfix {

// Each is defined in the file of its name.
CommandSpec parse_command();
CommandSpec triage_command();
CommandSpec propose_command();
CommandSpec test_command();
CommandSpec config_command();

std::vector<CommandSpec> all_commands() {
  return {
      parse_command(), triage_command(), propose_command(), test_command(), config_command(),
  };
}

}  // namespace nightfix
