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
  /// The key is only the start of what the whole message would give.
  bool is_cut = false;
};

/// `profile_device` is empty where no checkout says which device the tests ran on.
Reading read_error(const FailedTest& failure, const std::string& profile_device = "");

}  // namespace nightfix
