#include "present/run.hpp"

#include <fmt/format.h>

#include "commands/report_operands.hpp"
#include "commands/sessions.hpp"
#include "util/progress.hpp"
#include "workflow/dry_run.hpp"
#include "workflow/nights.hpp"
#include "workflow/steps.hpp"

namespace nightfix {
namespace {

Reply dry_run_reply(const Checkout& checkout, const Report& report, const RunOptions& options) {
  const RunRecord record = preview_run(checkout, report, options);
  const Strings steps = planned_steps(checkout, record);
  Reply reply{run_json(record), "This is a dry run, which changes nothing. A real one would:\n"};
  reply.json["plan"] = steps;
  for (const std::string& step : steps) {
    reply.text += printable(fmt::format("- {}\n", step));
  }
  return reply;
}

Reply perform_run(const Arguments& arguments) {
  const Checkout checkout = open_checkout(arguments);
  const Report report = given_report(arguments, checkout);
  const RunOptions options{.at = arguments.text("at"), .trust_commit = arguments.flag("trust-commit")};
  if (report.job_kind == JobKind::none) {
    RunRecord record = record_of(report);
    record.state = RunState::finished;
    if (!arguments.flag("dry-run") && !report.is_of_other_job) {
      remember_green_night(checkout, record, report.commit);
    }
    return {run_json(record), run_text(record)};
  }
  if (arguments.flag("dry-run")) {
    return dry_run_reply(checkout, report, options);
  }
  const auto session = open_session(arguments, checkout);
  return run_reply(session->checkout, run_report(*session, report, options));
}

}  // namespace

CommandSpec run_command() {
  return {
      .name = "run",
      .summary = "Reproduce a report's failures, fix what can be fixed, and commit each verified fix",
      .options = with_build_options({
          report_operands(),
          {"dry-run", OptionKind::flag, "", "Show the plan and change nothing"},
          {"at", OptionKind::text, "REV", "Work at this commit instead of the report's"},
          {"trust-commit", OptionKind::flag, "", "Run a commit that is on none of your branches or the remote's"},
      }),
      .examples = {"nightfix run nightly.eml", "nightfix run nightly.eml --dry-run",
                   "nightfix run failures.txt --at origin/main"},
      .perform = perform_run,
  };
}

}  // namespace nightfix
