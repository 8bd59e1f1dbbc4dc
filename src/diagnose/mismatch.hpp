#pragma once

#include <optional>
#include <string_view>

#include "diagnose/signatures.hpp"

namespace nightfix {

/// Judges the figures of a failed numeric comparison. Nothing if the error is not one or gives none.
/// Never says `tolerance`: a kernel that computes in too little precision is also off by a little.
std::optional<Reading> read_mismatch(std::string_view error, std::string_view test_name);

}  // namespace nightfix
