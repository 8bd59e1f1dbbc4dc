#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace nightfix {

// An enum gets its public spellings from an overload `names_of(Enum)` that lists them in order.

template <typename Enum>
std::string name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <typename Enum>
std::optional<Enum> named(std::string_view name) {
  const auto names = names_of(Enum{});
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (name == names[index]) {
      return static_cast<Enum>(index);
    }
  }
  return std::nullopt;
}

}  // namespace nightfix
