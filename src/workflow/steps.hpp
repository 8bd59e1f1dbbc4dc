#pragma once

#include "workflow/plan.hpp"
#include "workflow/run.hpp"

namespace nightfix {

/// The whole procedure for a report that is not green.
RunRecord run_report(Session& session, const Report& report, const RunOptions& options);
/// Goes on with the current run. A finished one is given as it is.
RunRecord resume_run(Session& session);
/// Puts both repositories back where they were before the current run. Its commits stay on the fix branch.
std::optional<RunRecord> undo_run(Session& session);

}  // namespace nightfix
