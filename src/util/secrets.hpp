#pragma once

#include <string>
#include <string_view>

#include "util/process.hpp"

namespace nightfix {

/// Notes the values of the variables whose names say that they hold a credential, and passwords inside URLs.
/// nightfix's own environment is noted from the start.
void remember_secrets(const Environment& environment);
/// The text with each noted value replaced by "***". All output of builds, tests, linters and agents passes
/// through here before it is stored or shown.
std::string without_secrets(std::string_view text);

}  // namespace nightfix
