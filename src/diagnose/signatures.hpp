#pragma once

#include <string>

#include "diagnose/group.hpp"

namespace nightfix {

/// What an error's text says about its cause, by the rules in data/rules/errors.toml.
struct Reading {
  Category category = Category::undecided;
  std::string reason{};
  std::string remedy{};
  /// The message would be the same for an unrelated cause.
  bool is_generic = false;
  /// The message would be the same wherever in the code it was raised.
  bool is_vague = false;
  /// Equal for errors that differ only in their details.
  std::string key{};
};

Reading read_error(const FailedTest& failure);

}  // namespace nightfix
