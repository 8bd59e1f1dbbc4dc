#pragma once

#include "util/files.hpp"
#include "util/text.hpp"

namespace nightfix {

/// Python trusts bytecode whose source has the same size and the same whole second. So this removes it, in the folders
/// of `paths`, if its source was written within a moment after it, or is `edited`, as its time may have been set back.
void remove_suspect_bytecode(const fs::path& root, const Strings& paths, const Strings& edited);

}  // namespace nightfix
