#include <fmt/format.h>

#include "commands/bisect.hpp"
#include "commands/sessions.hpp"
#include "present/run.hpp"
#include "util/progress.hpp"
#include "workflow/export.hpp"
#include "workflow/record_store.hpp"
#include "workflow/steps.hpp"

namespace nightfix {
namespace {

Reply perform_status(const Arguments& arguments) {
  const Checkout checkout = open_checkout(arguments);
  if (Journal::exists_in(checkout.state_dir()) && !Journal(checkout.state_dir()).open_steps().empty()) {
    say("A command is changing the work tree, or was killed while it did. After a kill, `nightfix resume` or `undo` "
        "puts your files back.");
  }
  if (auto record = current_record(checkout)) {
    for (const CauseRecord& cause : record->causes) {
      if (has_left_branch(checkout, *record, cause)) {
        record->warnings.push_back(
            fmt::format("The fix {} is no longer on {}.", short_hash(cause.commit), record->branch));
      }
    }
    return {run_json(*record), run_text(*record)};
  }
  return {{{"state", nullptr}, {"branch", nullptr}, {"builds", 0}, {"failures", Json::array()}},
          "There is no run in this checkout. Start one with `nightfix run REPORT`.\n"};
}

Reply perform_resume(const Arguments& arguments) {
  const auto session = open_session(arguments);
  if (const auto request = unfinished_bisect(session->journal)) {
    return bisect_reply(bisect(*session, *request));
  }
  return run_reply(session->checkout, resume_run(*session));
}

Reply perform_undo(const Arguments& arguments) {
  const auto session = open_session(arguments);
  // Opening the session has already brought the checkout back from an interrupted search.
  if (unfinished_bisect(session->journal)) {
    forget_bisect(session->journal);
    return {perform_status(arguments).json, "The interrupted bisect is undone.\n"};
  }
  const auto record = undo_run(*session);
  const Position at = session->checkout.git.position();
  return {
      record ? run_json(*record) : perform_status(arguments).json,
      printable(fmt::format("{} The checkout is {} {}.\n", record ? "Undone." : "There is no run to undo.",
                            at.branch.empty() ? "at" : "on", at.branch.empty() ? short_hash(at.commit) : at.branch))};
}

Reply perform_brief(const Arguments& arguments) {
  const auto record = current_record(open_checkout(arguments));
  const Strings wanted = arguments.list("test");
  Reply reply{{{"briefs", Json::array()}}, ""};
  for (std::size_t index = 0; record && index < record->causes.size(); ++index) {
    Strings tests;
    for (const FailureRecord& failure : record->failures) {
      if (failure.cause == index) {
        tests.push_back(failure.reported.test.text());
      }
    }
    const auto is_wanted = [&](const std::string& test) {
      return std::ranges::any_of(wanted, [&](const std::string& name) { return test.ends_with(name); });
    };
    const std::string& file = record->causes[index].brief_file;
    if (const auto text = read_file_if_present(file);
        text && (wanted.empty() || std::ranges::any_of(tests, is_wanted))) {
      reply.json["briefs"].push_back({{"tests", tests}, {"file", file}, {"text", *text}});
      reply.text += printable(*text) + "\n";
    }
  }
  if (reply.text.empty() && (!record || !wanted.empty())) {
    throw Error(
        record ? "the current run has no brief for those tests" : "there is no run in this checkout",
        "`nightfix run REPORT` writes a brief for each cause that it cannot fix, and `nightfix status` lists them.");
  }
  return {reply.json, reply.text.empty() ? "The current run has left nothing that needs a brief.\n" : reply.text};
}

}  // namespace

CommandSpec status_command() {
  return {"status", "Show the current run", {}, {"nightfix status"}, perform_status, true};
}

CommandSpec resume_command() {
  return {
      "resume", "Go on with a run that was interrupted", with_build_options({}), {"nightfix resume"}, perform_resume};
}

CommandSpec undo_command() {
  return {"undo",
          "Put the checkout back where it was before the run; the fix branch keeps its commits",
          {},
          {"nightfix undo"},
          perform_undo};
}

CommandSpec brief_command() {
  return {"brief",
          "Print what a person or an agent needs to fix each cause that the run left",
          {{"test", OptionKind::operands, "TEST", "Only the briefs of these tests"}},
          {"nightfix brief", "nightfix brief test_silu_xpu_float32"},
          perform_brief,
          true};
}

}  // namespace nightfix
