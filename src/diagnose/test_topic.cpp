#include "diagnose/test_topic.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <toml++/toml.h>

#include "source/test_name.hpp"
#include "util/embedded.hpp"

namespace nightfix {
namespace {

/// A pattern that prefers the longest.
std::string any_operator_test() {
  const toml::table rules = toml::parse(embedded("rules/operator_tests.toml"));
  Strings names;
  for (const toml::node& name : *rules["names"].as_array()) {
    names.push_back(name.value_or(std::string()));
  }
  std::ranges::sort(names, std::greater());
  return join(names, "|");
}

}  // namespace

NameParts split_test_name(const TestId& test) {
  static const RE2 copy_suffix(R"((_\d+|_dynamic_shapes)$)");
  static const RE2 over_operators(fmt::format("(?:{})_(?:_refs_)?(?:nn_functional_)?(.+)", any_operator_test()));

  const GeneratedName generated = split_generated_name(test);
  NameParts parts{generated.stem};
  RE2::Replace(&parts.stem, copy_suffix, "");
  if (!generated.dtype.empty()) {
    RE2::FullMatch(parts.stem, over_operators, &parts.op);
  }
  return parts;
}

}  // namespace nightfix
