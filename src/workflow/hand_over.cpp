#include "workflow/hand_over.hpp"

#include <fmt/format.h>

#include "diagnose/brief.hpp"
#include "util/markdown.hpp"
#include "util/progress.hpp"
#include "util/secrets.hpp"
#include "verify/agent_turn.hpp"
#include "workflow/diagnose_step.hpp"
#include "workflow/mend.hpp"
#include "workflow/outside_edit.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLongestSubject = 72;

constexpr const char* kAgentInstructions = R"(
## How to answer
Edit the sources in the work tree and leave them uncommitted. nightfix then builds, tests, lints and commits.
Do not build or run nightfix: it holds this checkout, and changes to built files are put back.
End with one line `Summary: <the commit's subject>` and one line `Solution: <what you changed, and why>`.
)";

std::string write_brief(Run& run, const Group& group) {
  SourceTree tree(run.checkout());
  CauseRecord& cause = cause_of(run, group);
  std::string brief = without_secrets(brief_markdown(group, tree, cause.tried));
  const fs::path file = run.checkout().scratch_dir() / run.record.branch /
                        fmt::format("brief-{}.md", digest(group.failures.front().test.text()).substr(0, 8));
  write_file(file, brief);
  cause.brief_file = file;
  return brief;
}

std::string labelled_line(const std::string& answer, const std::string& label) {
  std::string found;
  for (const std::string& line : lines_of(answer)) {
    if (trim(line).starts_with(label) && !contains(line, "<")) {
      found = trim(trim(line).substr(label.size()));
    }
  }
  return found;
}

/// An agent can also change what nightfix does not watch, such as installed packages. A test that now passes
/// without the edit would credit the edit with that.
bool still_fail_without_edit(Run& run, const Group& group) {
  std::vector<TestRequest> requests;
  for (const FailedTest& failed : group.failures) {
    requests.push_back({failed.test, failed.variables});
  }
  return std::ranges::all_of(run.session.runner.run_alone(run.build(), requests), &TestResult::failed);
}

void give_to_agent(Run& run, const Group& whole_group) {
  const Settings& settings = run.checkout().settings;
  auto seconds_left = static_cast<double>(settings.agent_timeout);
  std::string feedback;
  for (long attempt = 1; attempt <= settings.agent_tries && seconds_left > 0; ++attempt) {
    const Group group = still_failing(run, whole_group);
    if (group.failures.empty()) {
      return;
    }
    say(fmt::format("Asking the agent, try {} of {}: {}", attempt, settings.agent_tries, shorten(group.title, 80)));
    const std::string brief = write_brief(run, group) + feedback + kAgentInstructions;
    AgentTurn turn = run_agent(run.checkout(), run.session.workspace, run.session.builder, brief, seconds_left);
    seconds_left -= turn.seconds;
    if (!still_fail_without_edit(run, group)) {
      run.session.workspace.set_aside(turn.patch, "agent");
      cause_of(run, group)
          .tried.emplace_back("The agent's edit: after its turn the tests no longer fail without the edit");
      run.warn(
          "The agent changed something outside the sources, so that tests pass without its edit. Check the Python "
          "environment.");
      return;
    }
    std::vector<TestId> tests;
    std::ranges::transform(group.failures, std::back_inserter(tests), &FailedTest::test);
    std::optional<std::string> refusal = turn.fault;
    if (turn.fault.empty()) {
      const OutsideEdit edit{turn.patch, shorten(labelled_line(turn.answer, "Summary:"), kLongestSubject),
                             labelled_line(turn.answer, "Solution:"), true};
      refusal = judge_outside_edit(run, edit, tests);
    } else {
      say("Rejected: " + turn.fault);
      add_once(cause_of(run, group).tried, "The agent's turn: " + turn.fault);
    }
    feedback =
        refusal
            ? fmt::format("\n## Your last try was rejected\nIt has been taken out of the work tree. The reason:\n{}{}",
                          code_block(*refusal), code_block(shorten(unified_diff(turn.patch), 4000), "diff"))
            : "";
  }
}

}  // namespace

void hand_over(Run& run, const std::vector<Group>& groups) {
  for (const Group& group : groups) {
    // A flaky test's edit would need more runs than an agent's tries are worth, and no edit mends a broken machine.
    if (!run.checkout().settings.agent_command.empty() && group.category != Category::flaky && group.remedy.empty()) {
      give_to_agent(run, group);
    }
  }
  for (const Group& group : groups) {
    std::map<std::size_t, Group> parts;
    for (const FailedTest& failed : still_failing(run, group).failures) {
      const auto [part, is_new] = parts.try_emplace(run.failure(failed.test).cause.value(), group);
      if (is_new) {
        part->second.failures.clear();
      }
      part->second.failures.push_back(failed);
    }
    for (const auto& [cause, part] : parts) {
      write_brief(run, part);
    }
  }
}

}  // namespace nightfix
