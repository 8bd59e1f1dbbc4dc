#include <CLI/CLI.hpp>
#include <iostream>

#include "commands/command.hpp"
#include "util/error.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

void add_option(CLI::App& app, const Option& option, Arguments& arguments) {
  const auto store = [&arguments, name = option.name](const Strings& words) { arguments.values[name] = words; };
  if (option.kind == OptionKind::flag) {
    app.add_flag_callback(
        "--" + option.name, [store] { store({}); }, option.help);
    return;
  }
  const bool is_operand = option.kind == OptionKind::operands;
  CLI::Option* added = app.add_option(
      is_operand ? option.name : "--" + option.name,
      [store](const Strings& words) {
        store(words);
        return true;
      },
      option.help);
  added->type_name(option.value_name)->required(option.required);
  if (is_operand) {
    added->expected(1, -1)->allow_extra_args();
  }
}

int fail(const Arguments& arguments, const std::string& cause, const std::string& next_step) {
  say("nightfix: " + cause + "\n" + next_step);
  if (arguments.flag("json")) {
    std::cout << json_text({{"error", cause}, {"next_step", next_step}}) << '\n';
  }
  return 2;
}

int dispatch(int argc, char** argv) {
  CLI::App app("Turns a CI failure report into verified commits.", "nightfix");
  app.require_subcommand(1);
  Arguments arguments;
  const std::vector<CommandSpec> commands = all_commands();
  for (const CommandSpec& command : commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
    for (const auto& options : {command.options, common_options()}) {
      for (const Option& option : options) {
        add_option(*subcommand, option, arguments);
      }
    }
  }
  try {
    app.parse(argc, argv);
    const Reply reply =
        std::ranges::find(commands, app.get_subcommands().at(0)->get_name(), &CommandSpec::name)->perform(arguments);
    clear_status();
    std::cout << (arguments.flag("json") ? json_text(reply.json) + "\n" : reply.text);
    return reply.status;
  } catch (const CLI::ParseError& problem) {
    return app.exit(problem) == 0 ? 0 : 2;
  } catch (const Error& problem) {
    return fail(arguments, problem.what(), problem.next_step());
  } catch (const Interrupted& problem) {
    return fail(arguments, problem.what(), "`nightfix resume` goes on with a run, and `nightfix undo` puts it back.");
  } catch (const std::exception& problem) {
    return fail(arguments, problem.what(), "If the cause is not on your machine, please report this as a bug.");
  }
}

}  // namespace
}  // namespace nightfix

int main(int argc, char** argv) { return nightfix::dispatch(argc, argv); }
