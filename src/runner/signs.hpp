#pragma once

#include <string>
#include <string_view>

namespace nightfix {

/// The pattern of that name in data/rules/running.toml.
std::string sign_pattern(const std::string& name);
bool shows_sign(std::string_view text, const std::string& name);

}  // namespace nightfix
