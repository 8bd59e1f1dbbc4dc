#pragma once

#include "util/text.hpp"

namespace nightfix {

/// Performs the command that the words after the program's name ask for, prints its reply, and gives the exit status.
int dispatch(const Strings& words);

}  // namespace nightfix
