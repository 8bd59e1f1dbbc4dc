#include "cli/dispatch.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cli/command_line.hpp"
#include "cli/program.hpp"
#include "runner/shard.hpp"
#include "util/error.hpp"
#include "util/progress.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

Reply refusal(const std::string& cause, const std::string& next_step) {
  const std::string shown = without_secrets(cause);
  say("nightfix: " + shown + "\n" + next_step);
  return {{{"error", shown}, {"next_step", next_step}}, "", 2};
}

Reply reply_to(const Strings& words) {
  try {
    if (words.size() == 1 && words.front() == kShardArgument) {
      return {{}, json_text(run_shard(Json::parse(stdin))) + "\n"};
    }
    const std::vector<CommandSpec> commands = program_commands();
    const Invocation invocation = parse_command_line(words, commands);
    return invocation.command->perform(invocation.arguments);
  } catch (const Error& problem) {
    return refusal(problem.what(), problem.next_step());
  } catch (const Interrupted& problem) {
    return refusal(problem.what(), "`nightfix resume` goes on with a run, and `nightfix undo` puts it back.");
  } catch (const fs::filesystem_error& problem) {
    return refusal(fmt::format("cannot use {}: {}", problem.path1().string(), problem.code().message()),
                   "Check the path, its permissions and the free space, then run the command again.");
  } catch (const std::exception& problem) {
    return refusal(problem.what(), "If the cause is not on your machine, please report this as a bug.");
  }
}

}  // namespace

int dispatch(const Strings& words) {
  // Found before parsing, so that a mistake in the command line is told as JSON too.
  const auto operands_only = std::ranges::find(words, "--");
  const bool as_json = std::find(words.begin(), operands_only, "--json") != operands_only;
  const Reply reply = reply_to(words);
  clear_status();
  const std::string output = as_json && !reply.json.is_null() ? json_text(reply.json) + "\n" : reply.text;
  if ((std::fwrite(output.data(), 1, output.size(), stdout) < output.size() || std::fflush(stdout) != 0) &&
      errno != EPIPE) {
    return refusal(fmt::format("cannot write to standard output: {}", std::strerror(errno)),
                   "Make room or send it elsewhere. `nightfix status` prints a run's result again.")
        .status;
  }
  return reply.status;
}

}  // namespace nightfix
