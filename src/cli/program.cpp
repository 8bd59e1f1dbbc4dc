#include "cli/program.hpp"

#include "cli/command_line.hpp"
#include "cli/completions.hpp"
#include "cli/help.hpp"
#include "cli/manual.hpp"
#include "mcp/server.hpp"
#include "util/version.hpp"

namespace nightfix {
namespace {

Reply document(const std::string& text) { return {{{"text", text}}, text}; }

CommandSpec completions_command() {
  return {
      .name = "completions",
      .summary = "Print the completion script for a shell",
      .options = {{"shell", OptionKind::operands, "SHELL", "bash, zsh or fish", true}},
      .examples = {"nightfix completions bash", "nightfix completions fish"},
      .perform =
          [](const Arguments& arguments) {
            return document(completion_script(join(arguments.list("shell"), " "), program_commands()));
          },
  };
}

CommandSpec manual_command() {
  return {
      .name = "manual",
      .summary = "Print the manual page, in roff",
      .options = {},
      .examples = {"nightfix manual | man -l -"},
      .perform = [](const Arguments&) { return document(manual_page(program_commands())); },
  };
}

CommandSpec version_command() {
  return {
      .name = "version",
      .summary = "Print the version",
      .options = {},
      .examples = {"nightfix --version"},
      .perform = [](const Arguments&) -> Reply {
        return {{{"version", kVersion}}, std::string("nightfix ") + kVersion + "\n"};
      },
  };
}

CommandSpec help_command() {
  return {
      .name = "help",
      .summary = "List the commands, or explain those named",
      .options = {{"command", OptionKind::operands, "COMMAND", "A command's name"}},
      .examples = {"nightfix help config", "nightfix config --help"},
      .perform =
          [](const Arguments& arguments) {
            const std::vector<CommandSpec> commands = program_commands();
            Strings pages;
            for (const std::string& name : arguments.list("command")) {
              pages.push_back(command_help(command_named(name, commands)));
            }
            return document(pages.empty() ? program_help(commands) : join(pages, "\n"));
          },
  };
}

}  // namespace

std::vector<CommandSpec> program_commands() {
  std::vector<CommandSpec> commands = all_commands();
  commands.insert(commands.end(),
                  {mcp_command(), completions_command(), manual_command(), version_command(), help_command()});
  return commands;
}

}  // namespace nightfix
