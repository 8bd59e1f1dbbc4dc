#pragma once

#include "checkout/patch.hpp"
#include "util/named_json.hpp"

namespace nightfix {

// The journal's format.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FileChange, path, before, after, mode_before, mode_after)

}  // namespace nightfix
