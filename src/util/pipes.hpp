#pragma once

#include <string>
#include <string_view>

#include "util/files.hpp"

namespace nightfix {

/// Takes what is ready from a non-blocking pipe, and closes it at its end. False if there was nothing.
bool drain(Descriptor& pipe, std::string& into);
/// Gives a non-blocking pipe as much of `input` as it takes, and closes it when none is left.
void feed(Descriptor& pipe, std::string_view& input);

}  // namespace nightfix
