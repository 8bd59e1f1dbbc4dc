#include "workflow/steps.hpp"

#include <fmt/format.h>

#include "build/doctor.hpp"
#include "build/pin.hpp"
#include "util/progress.hpp"
#include "workflow/bisect.hpp"
#include "workflow/diagnose_step.hpp"
#include "workflow/hand_over.hpp"
#include "workflow/job.hpp"
#include "workflow/mend.hpp"
#include "workflow/nights.hpp"
#include "workflow/record_store.hpp"
#include "workflow/search_step.hpp"
#include "workflow/trunk.hpp"

namespace nightfix {
namespace {

void fix_failing_tests(Run& run) {
  reproduce_with_trunk_in_mind(run);
  consult_earlier_nights(run);
  const std::vector<Group> groups = diagnose_failures(run);
  mend_with_recipes(run, groups);
  hand_over(run, search_for_culprits(run, groups));
  // The last build may hold an edit that was rejected.
  run.build();
}

/// A job that may have failed in lint needs no build.
void require_fit(const Checkout& checkout, std::optional<JobKind> kind) {
  require_clean(checkout);
  if (kind.value_or(JobKind::lint) != JobKind::lint) {
    require_ready(checkout);
  }
}

RunRecord carry_out(Session& session, RunRecord record) {
  Run run(session, std::move(record));
  run.reopen();
  run.save();
  make_current(session.journal, run.record);
  forget_bisect(session.journal);
  if (!run.record.is_whole_job || reproduce_job(run)) {
    fix_failing_tests(run);
  }
  run.finish();
  return run.record;
}

/// Returns to the branch, wherever its tip is now, or to the commit if there is no such branch any more.
void return_to(Workspace& workspace, const Git& repository, const Position& origin, const std::string& fix_branch,
               const std::string& base) {
  if (!origin.commit.empty()) {
    const auto tip = repository.resolve("refs/heads/" + origin.branch);
    workspace.move(repository, tip ? Position{origin.branch, *tip} : Position{"", origin.commit});
  }
  const auto tip = repository.resolve("refs/heads/" + fix_branch);
  if (!tip || repository.branch() == fix_branch) {
    return;
  }
  if (repository.is_ancestor(*tip, base)) {
    repository.attempt({"branch", "--delete", "--force", fix_branch});
  } else {
    say(fmt::format("The branch {} in {} keeps the commits", fix_branch, repository.root().string()));
  }
}

}  // namespace

RunRecord run_report(Session& session, const Report& report, const RunOptions& options) {
  if (report.job_kind == JobKind::infra) {
    return advise_rerun(record_of(report));
  }
  require_fit(session.checkout, report.job_kind);
  return carry_out(session, plan_run(session, report, options));
}

RunRecord resume_run(Session& session) {
  auto record = current_record(session.journal);
  if (!record || record->state == RunState::undone) {
    throw Error(record ? "the last run was undone" : "there is no run to resume in this checkout",
                "Start one with `nightfix run REPORT`.");
  }
  if (record->state == RunState::finished) {
    return *record;
  }
  require_fit(session.checkout, record->job_kind);
  return carry_out(session, std::move(*record));
}

std::optional<RunRecord> undo_run(Session& session) {
  auto record = current_record(session.journal);
  if (!record || record->state == RunState::undone) {
    return record;
  }
  require_clean(session.checkout);
  return_to(session.workspace, session.checkout.git, record->origin, record->branch, record->base);
  if (const auto nested = session.checkout.nested()) {
    // One that the run's first build cloned goes to the pin.
    const Position pin{"", nested->resolve(pinned_commit(session.checkout)).value_or("")};
    return_to(session.workspace, *nested, record->nested_origin.commit.empty() ? pin : record->nested_origin,
              record->nested_branch, record->nested_base);
  }
  record->state = RunState::undone;
  store_record(session.journal, *record);
  return record;
}

}  // namespace nightfix
