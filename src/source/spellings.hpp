#pragma once

#include <re2/re2.h>

#include <string>
#include <vector>

#include "util/names.hpp"
#include "util/text.hpp"

namespace nightfix {

// All of this is read from data/rules/spellings.toml, which explains each entry.

enum class Effect { xfail, skip, tolerance };
constexpr auto names_of(Effect /*unused*/) { return std::array{"xfail", "skip", "tolerance"}; }

struct DecoratorSpelling {
  Effect effect = Effect::skip;
  Strings devices{};
  bool takes_condition = false;
  bool is_for_other_systems = false;
  std::string test_suffix{};
};

/// Null if no marker has that name.
const DecoratorSpelling* decorator_spelling(const std::string& name);
const RE2& spelling_pattern(const std::string& name);
const Strings& spelling_words(const std::string& name);

inline bool spelled(const std::string& pattern, std::string_view text) {
  return RE2::PartialMatch(text, spelling_pattern(pattern));
}

}  // namespace nightfix
