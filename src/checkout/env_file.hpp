#pragma once

#include "util/process.hpp"

namespace nightfix {

/// The environment that a bash script leaves behind when sourced in `folder`.
Environment source_env_file(const fs::path& file, const fs::path& folder);

}  // namespace nightfix
