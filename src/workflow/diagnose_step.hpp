#pragma once

#include <vector>

#include "workflow/run.hpp"

namespace nightfix {

/// Groups the reproduced failures by their local errors, and gives each group a cause in the record.
std::vector<Group> diagnose_failures(Run& run);

/// The cause that `diagnose_failures` gave a group.
CauseRecord& cause_of(Run& run, const Group& group);

}  // namespace nightfix
