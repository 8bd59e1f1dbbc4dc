#include "cli/help.hpp"

#include <fmt/format.h>

#include "present/table.hpp"

namespace nightfix {
namespace {

std::string help_section(const char* heading, const std::string& body) {
  return body.empty() ? "" : fmt::format("\n{}\n{}", paint(heading, Tone::strong), body);
}

std::string option_table(const std::vector<Option>& options) {
  Table table;
  for (const Option& option : options) {
    table.add({"  " + usage_of(option), option.help});
  }
  return table.text();
}

std::string example_lines(const Strings& examples) {
  return examples.empty() ? "" : "  " + join(examples, "\n  ") + "\n";
}

}  // namespace

std::string usage_of(const Option& option) {
  if (option.kind == OptionKind::operands) {
    return option.value_name + "...";
  }
  return "--" + option.name + (option.kind == OptionKind::flag ? "" : " " + option.value_name);
}

std::string usage_of(const CommandSpec& command) {
  std::string required;
  std::string operands;
  for (const Option& option : command.options) {
    if (option.kind == OptionKind::operands) {
      operands = option.required ? " " + usage_of(option) : " [" + usage_of(option) + "]";
    } else if (option.required) {
      required += " " + usage_of(option);
    }
  }
  return fmt::format("{}{} [OPTION...]{}", command.name, required, operands);
}

std::string program_help(const std::vector<CommandSpec>& commands) {
  Table table;
  for (const CommandSpec& command : commands) {
    table.add({"  " + command.name, command.summary});
  }
  return fmt::format("nightfix {}.\n\nUsage: nightfix COMMAND [OPTION...]\n", kPurpose) +
         help_section("Commands", table.text()) +
         help_section("Options of every command", option_table(common_options())) +
         help_section("Examples", example_lines(commands.front().examples)) +
         "\nExit status: 0 nothing is left to do, 1 failures remain, 2 an error.\n"
         "`nightfix COMMAND --help` explains a command.\n";
}

std::string command_help(const CommandSpec& command) {
  return fmt::format("{}.\n\nUsage: nightfix {}\n", command.summary, usage_of(command)) +
         help_section("Options", option_table(options_of(command))) +
         help_section("Examples", example_lines(command.examples));
}

}  // namespace nightfix
