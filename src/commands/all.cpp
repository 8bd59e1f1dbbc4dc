#include "commands/command.hpp"

namespace nightfix {

CommandSpec run_command();
CommandSpec verify_command();
CommandSpec brief_command();
CommandSpec status_command();
CommandSpec resume_command();
CommandSpec undo_command();
CommandSpec export_command();
CommandSpec init_command();
CommandSpec doctor_command();
CommandSpec build_command();
CommandSpec parse_command();
CommandSpec triage_command();
CommandSpec propose_command();
CommandSpec sweep_command();
CommandSpec test_command();
CommandSpec parity_command();
CommandSpec bisect_command();
CommandSpec config_command();

std::vector<CommandSpec> all_commands() {
  // clang-format off
  return {
      run_command(),
      verify_command(),
      brief_command(),
      status_command(),
      resume_command(),
      undo_command(),
      export_command(),
      init_command(),
      doctor_command(),
      build_command(),
      parse_command(),
      triage_command(),
      propose_command(),
      sweep_command(),
      test_command(),
      parity_command(),
      bisect_command(),
      config_command(),
  };
  // clang-format on
}

}  // namespace nightfix
