#pragma once

#include <optional>
#include <string_view>

namespace nightfix {

/// The file `data/<name>`, which the build puts into the program.
std::optional<std::string_view> find_embedded(std::string_view name);

inline std::string_view embedded(std::string_view name) { return find_embedded(name).value(); }

}  // namespace nightfix
