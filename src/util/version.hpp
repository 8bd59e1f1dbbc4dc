#pragma once

namespace nightfix {

/// The packages take their version from this line.
inline constexpr const char* kVersion = "0.2.0";

}  // namespace nightfix
