#include "diagnose/test_name.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <toml++/toml.h>

#include "util/embedded.hpp"
#include "util/text.hpp"

namespace nightfix {
namespace {

const toml::table& naming_rules() {
  static const toml::table rules = toml::parse(embedded("rules/test_names.toml"));
  return rules;
}

/// The list's words as a pattern that prefers the longest.
std::string any_listed(const char* list) {
  Strings words;
  for (const toml::node& word : *naming_rules()[list].as_array()) {
    words.push_back(word.value_or(std::string()));
  }
  std::ranges::sort(words, std::greater());
  return join(words, "|");
}

}  // namespace

NameParts split_test_name(std::string_view name) {
  static const RE2 generated(fmt::format(R"((.*?)(?:_dynamic_shapes)?(?:_({}))?(?:_(?:{}))*)", any_listed("devices"),
                                         naming_rules()["dtypes"].value_or("")));
  static const RE2 numbered(R"(_\d+$)");
  static const RE2 over_operators(
      fmt::format("(?:{})_(?:_refs_)?(?:nn_functional_|special_)?(.+)", any_listed("operator_tests")));
  NameParts parts;
  name = name.substr(0, name.find('['));
  if (!RE2::FullMatch(name, generated, &parts.stem, &parts.device)) {
    parts.stem = name;
  }
  RE2::Replace(&parts.stem, numbered, "");
  if (!parts.device.empty()) {
    RE2::FullMatch(parts.stem, over_operators, &parts.op);
  }
  return parts;
}

}  // namespace nightfix
