#include "diagnose/test_topic.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <toml++/toml.h>

#include "source/test_name.hpp"
#include "util/embedded.hpp"

namespace nightfix {
namespace {

/// A pattern that prefers the longest.
std::string any_of_test_list(const char* list) {
  static const toml::table rules = toml::parse(embedded("rules/operator_tests.toml"));
  Strings names;
  for (const toml::node& name : *rules[list].as_array()) {
    names.push_back(name.value_or(std::string()));
  }
  std::ranges::sort(names, std::greater());
  return join(names, "|");
}

}  // namespace

NameParts split_test_name(const TestId& test) {
  static const RE2 copy_suffix(R"((_\d+|_dynamic_shapes)$)");
  static const std::string then_operator = ")_(?:_refs_)?(?:nn_functional_)?(.+)";
  static const RE2 with_dtype("(?:" + any_of_test_list("names") + then_operator);
  static const RE2 without_dtype("(?:" + any_of_test_list("without_dtype") + then_operator);

  const GeneratedName generated = split_generated_name(test);
  NameParts parts{generated.stem};
  RE2::Replace(&parts.stem, copy_suffix, "");
  if (!generated.device.empty()) {
    RE2::FullMatch(parts.stem, generated.dtype.empty() ? without_dtype : with_dtype, &parts.op);
  }
  return parts;
}

std::string family_name(std::string stem) {
  static const RE2 parameters(fmt::format("^(test_.+?)_(?:{})(?:_.*)?$", any_of_test_list("parameter_values")));
  static const RE2 modes(fmt::format("^(test_.+?)(?:_(?:{}))+$", any_of_test_list("copy_suffixes")));
  RE2::Replace(&stem, parameters, R"(\1)");
  RE2::Replace(&stem, modes, R"(\1)");
  return stem;
}

std::string family_file(const std::string& file) {
  static const RE2 copies(fmt::format("(?:^|/)(?:{})", any_of_test_list("copy_files")));
  return RE2::PartialMatch(file, copies) ? file.substr(0, file.rfind('/')) : file;
}

std::string device_of_test(const TestId& test, const std::string& profile_device) {
  if (contains(lower(test.text()), "xpu")) {
    return "xpu";
  }
  return profile_device.empty() ? split_generated_name(test).device : profile_device;
}

}  // namespace nightfix
