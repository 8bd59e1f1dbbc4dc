#pragma once

#include <string>

#include "workflow/record.hpp"
#include "workflow/session.hpp"

namespace nightfix {

struct RunOptions {
  std::string at;  ///< Overrides the report's commit.
  bool trust_commit = false;
};

/// What the report says, before any look at a checkout.
RunRecord record_of(const Report& report);

/// Fetches, finds the commit, checks that it may be run, and names the branch. Moves nothing. A report that was
/// run before gives that run's record.
RunRecord plan_run(Session& session, const Report& report, const RunOptions& options);

/// The same from what is already here: no fetch, no lock and no change. A commit that is not here stays as the
/// report spells it.
RunRecord preview_run(const Checkout& checkout, const Report& report, const RunOptions& options);

/// A run at HEAD with no failures yet, for a command that finds its own.
RunRecord run_without_report(const Checkout& checkout);

}  // namespace nightfix
