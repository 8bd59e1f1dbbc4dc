#pragma once

#include <string>
#include <string_view>

#include "util/process.hpp"

namespace nightfix {

/// Notes the variables' values. A credential, known by its name or its shape, is then blanked wherever it occurs,
/// and any other value where it follows its name, unless the name matches one of the `switches`.
/// nightfix's own environment is noted from the start.
void remember_secrets(const Environment& environment, const Strings& switches = {});
/// The text with each noted value replaced by "***". All output of builds, tests, linters and agents passes
/// through here before it is stored or shown.
std::string without_secrets(std::string_view text);

}  // namespace nightfix
