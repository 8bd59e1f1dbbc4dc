#pragma once

#include "source/spellings.hpp"
#include "workflow/record.hpp"
#include "workflow/session.hpp"

namespace nightfix {

enum class SweepOutcome { removed, narrowed, kept, left_alone, refused, to_try };
constexpr auto names_of(SweepOutcome /*unused*/) {
  return std::array{"removed", "narrowed", "kept", "left-alone", "refused", "to-try"};
}

struct SweptMarker {
  std::string file;
  int line = 0;  ///< Before the sweep.
  Effect effect = Effect::skip;
  std::string text;
  std::string identity;
  SweepOutcome outcome = SweepOutcome::to_try;
  std::string reason{};
  std::string removal{};  ///< A diff, if the plan was asked for them and there is one.
  std::string commit{};
};

struct Sweep {
  std::vector<SweptMarker> markers;
  std::optional<RunRecord> run{};  ///< Unset if nothing was committed.
};

/// The tracked Python files at or below those paths, which are relative to `folder` or to the checkout's root.
Strings files_to_sweep(const Checkout& checkout, const Strings& paths, const fs::path& folder);
/// The markers, and what a sweep would try. Runs and changes nothing.
Sweep plan_sweep(const Checkout& checkout, const Strings& files, bool with_removals);
/// Lifts each marker, runs what it hid `runs` times, and commits the removals that hold, on a fix branch.
Sweep sweep(Session& session, const Strings& files, int runs);

}  // namespace nightfix
