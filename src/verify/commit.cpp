#include "verify/commit.hpp"

#include <fmt/format.h>

#include "util/progress.hpp"
#include "util/secrets.hpp"

namespace nightfix {

std::string commit_message(const Settings& settings, const Candidate& candidate, const Strings& test_plan) {
  const std::string subject(trim(settings.commit_prefix + " " + first_line(candidate.summary)));
  return without_secrets(
      printable(fmt::format("{}\n\n## Motivation\n{}\n\n## Solution\n{}\n\n## Test plan\n- {}\n", subject,
                            trim(candidate.motivation), trim(candidate.solution), join(test_plan, "\n- "))));
}

std::string commit_verified(const Checkout& checkout, Workspace& workspace, const VerifiedPatch& patch) {
  if (!patch.review_reason().empty()) {
    throw std::logic_error("an edit that needs review was about to be committed");
  }
  TemporaryEdit edit = workspace.apply(patch.candidate().patch);
  const Snapshot& tested = patch.tested_sources();
  if (const Snapshot now = take_snapshot(checkout); now.tree != tested.tree || now.nested_tree != tested.nested_tree) {
    throw Error("the sources changed after the fix was tested",
                "Commit or take back that change, then run `nightfix resume`.");
  }
  return workspace.commit(edit, commit_message(checkout.settings, patch.candidate(), patch.test_plan()));
}

}  // namespace nightfix
