#include "verify/agent_turn.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "build/build_log.hpp"
#include "checkout/repository_sources.hpp"
#include "util/secrets.hpp"
#include "verify/surroundings.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kAnswerLines = 20;

Finished run_logged(const Checkout& checkout, const std::string& brief, double seconds_allowed, AgentTurn& turn) {
  Command command = checkout.command(checkout.settings.agent_command);
  command.input = brief;
  command.activity = "agent";
  command.timeout_seconds = seconds_allowed;
  BuildLog log(checkout, "agent", command);
  Strings last_lines;
  command.on_line = [&](std::string_view line) {
    log.add(line);
    last_lines.push_back(shorten(without_secrets(line), 400));
    if (last_lines.size() > kAnswerLines) {
      last_lines.erase(last_lines.begin());
    }
  };
  Finished finished = run(command);
  turn.answer = trim(join(last_lines, "\n"));
  turn.seconds = log.seconds();
  return finished;
}

}  // namespace

bool seems_to_need(const Patch& patch, const std::string& new_file) {
  const fs::path file = new_file;
  const fs::path word = file.filename() == "__init__.py" ? file.parent_path().filename()
                        : is_source_file(new_file)       ? file.stem()
                                                         : file.filename();
  const RE2 name("(^|\\W)" + RE2::QuoteMeta(word.string()) + "(\\W|$)");
  return std::ranges::any_of(patch, [&](const FileChange& change) {
    return RE2::PartialMatch(change.after.value_or(""), name) && !RE2::PartialMatch(change.before.value_or(""), name);
  });
}

AgentTurn run_agent(const Checkout& checkout, Workspace& workspace, Builder& builder, const std::string& brief,
                    double seconds_allowed) {
  UntrackedWatch untracked(checkout, builder);
  std::vector<RefsWatch> refs;
  for (const auto& [repository, prefix] : checkout.repositories()) {
    refs.emplace_back(repository);
  }
  AgentTurn turn;
  Finished finished;
  bool moved_refs = false;
  UntrackedWatch::Found found;
  turn.patch = workspace.capture(
      [&] {
        std::exception_ptr interruption;
        try {
          finished = run_logged(checkout, brief, seconds_allowed, turn);
        } catch (const std::runtime_error&) {
          interruption = std::current_exception();
        }
        untracked.put_back_git_settings();
        for (const RefsWatch& watch : refs) {
          moved_refs |= watch.put_back();
        }
        found = untracked.put_back_files();
        if (interruption) {
          std::rethrow_exception(interruption);
        }
      },
      {});
  const Patch tracked = turn.patch;
  for (const FileChange& added : found.new_sources) {
    // Agents leave scripts behind, which belong in no commit.
    if (tracked.empty() || seems_to_need(tracked, added.path) ||
        (!added.path.ends_with(".py") && contains(added.path, "/"))) {
      turn.patch.push_back(added);
    }
  }
  if (finished.timed_out) {
    turn.fault = "it ran out of time";
  } else if (moved_refs) {
    turn.fault = "it committed or moved a branch, which was put back; leave the edit uncommitted";
  } else if (!found.not_put_back.empty()) {
    turn.fault = "it changed files that git does not track: " + shorten(join(found.not_put_back, ", "), 200);
  } else if (std::ranges::any_of(turn.patch, &FileChange::has_link)) {
    turn.fault = "it changed a symbolic link, which cannot be verified";
  } else if (turn.patch.empty()) {
    turn.fault = fmt::format("it changed no tracked source file, and ended with status {}", finished.status);
  }
  if (!turn.fault.empty()) {
    workspace.set_aside(turn.patch, "agent");
  }
  return turn;
}

}  // namespace nightfix
