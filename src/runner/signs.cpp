#include "runner/signs.hpp"

#include <re2/re2.h>
#include <toml++/toml.h>

#include <map>

#include "util/embedded.hpp"

namespace nightfix {

std::string sign_pattern(const std::string& name) {
  static const toml::table kSigns = toml::parse(embedded("rules/running.toml"));
  return kSigns[name].value<std::string>().value();
}

bool shows_sign(std::string_view text, const std::string& name) {
  static std::map<std::string, RE2> compiled;
  return RE2::PartialMatch(text, compiled.try_emplace(name, sign_pattern(name)).first->second);
}

}  // namespace nightfix
