#pragma once

#include <optional>
#include <string>

#include "workflow/outside_edit.hpp"

namespace nightfix {

struct Verification {
  RunRecord record;
  std::optional<std::string> refusal;  ///< Why the edit was not committed. It is then still in the work tree.
  std::string commit{};
  bool mends_all = false;  ///< Every test that was named, or that shares a cause with one that it mends.
};

/// Puts the uncommitted changes to tracked files through the gates, for the named tests or else for all that the
/// current run left unsettled. `description` has no patch.
Verification verify_work_tree(Session& session, const std::vector<TestId>& named_tests, OutsideEdit description);

}  // namespace nightfix
