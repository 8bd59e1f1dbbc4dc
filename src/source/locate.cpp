#include <fmt/format.h>

#include "source/op_table.hpp"
#include "source/test_class.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

bool takes_table_entry(const Strings& parameters) {
  return std::ranges::any_of(parameters, [](const std::string& name) {
    return name == "op" || name == "module_info" || name == "optim_info";
  });
}

/// Whether the def is run with values that its tests are named after.
bool is_parametrized(Node function) {
  const Strings parameters = parameters_of(function);
  const Strings plain{"self", "cls", "device", "devices", "dtype", "dtypes"};
  return std::ranges::any_of(decorators_of(function), [&](Node decorator) {
    return contains(lower(last_name(decorator)), "parametri") ||
           std::ranges::any_of(parameters, [&](const std::string& name) { return !has(plain, name); });
  });
}

/// Each def that could have generated the name, the longest first.
std::vector<TestSite> possible_sites(SourceTree& tree, const TestClass& owner, const TestId& test) {
  const GeneratedName generated = split_generated_name(test);
  // A device in the name is only the generator's if there is a generator.
  const bool is_generated = owner.instantiation || !owner.copies.empty() || owner.name != test.class_name;
  std::string name = test.name.substr(0, test.name.find('['));
  if (is_generated && (name != generated.stem && (owner.instantiation || !owner.methods.contains(name)))) {
    name = owner.methods.contains(name) && !owner.methods.contains(generated.stem) ? name : generated.stem;
  }
  std::vector<TestSite> sites;
  for (std::size_t end = name.size(); end != 0 && end != std::string::npos; end = name.rfind('_', end - 1)) {
    const auto method = owner.methods.find(name.substr(0, end));
    if (method == owner.methods.end() || !method->second.is("function_definition")) {
      continue;
    }
    const Node function = method->second;
    const std::string rest = name.substr(std::min(end + 1, name.size()));
    const bool is_suffix_of_copy = std::ranges::any_of(
        owner.copies, [&](Node copy) { return string_value(argument(copy, 2, "suffix")).value_or(rest) == rest; });
    if (!rest.empty() && !owner.is_derived && !is_suffix_of_copy && !is_parametrized(function)) {
      continue;
    }
    TestSite site{span_of(with_decorators(function)),
                  owner.name,
                  method->first,
                  generated.device,
                  generated.dtype,
                  "",
                  std::nullopt};
    site.parameters = rest;
    site.function = function;
    if (const auto op =
            takes_table_entry(parameters_of(function)) ? find_op(tree, function.file(), rest) : std::nullopt) {
      site.op = op->name;
      site.variant = op->variant;
      site.op_entry = span_of(op->call);
      site.op_call = op->call;
    }
    sites.push_back(std::move(site));
  }
  return sites;
}

bool names_an_op_exactly(const TestSite& site) {
  return site.op_call && op_in_test_name(site.op, site.variant) == site.parameters;
}

}  // namespace

tl::expected<TestSite, std::string> locate_test(SourceTree& tree, const TestId& test) {
  const SourceFile* file = language_of(test.file) == Language::python ? tree.file(test.file) : nullptr;
  if (!file) {
    return tl::unexpected(fmt::format("{} is not a tracked Python file", test.file));
  }
  if (test.name.empty()) {
    return tl::unexpected(fmt::format("{} names no single test", test.text()));
  }
  const TestClass& owner = test_class(tree, *file, test.class_name);
  std::vector<TestSite> sites = possible_sites(tree, owner, test);
  if (sites.empty()) {
    if (!test.class_name.empty() && owner.definitions.empty()) {
      return tl::unexpected(fmt::format("the class {} of {} is not defined in this checkout", owner.name, test.file));
    }
    return tl::unexpected(fmt::format("no def in {} generates {}", test.file, test.name));
  }
  if (std::ranges::any_of(sites, names_an_op_exactly)) {
    std::erase_if(sites, [](const TestSite& site) {
      return takes_table_entry(parameters_of(site.function)) ? !names_an_op_exactly(site) : !site.parameters.empty();
    });
    if (sites.size() > 1) {
      return tl::unexpected(
          fmt::format("{} could come from {} or from {}", test.name, sites[0].def_name, sites[1].def_name));
    }
  }
  return sites.front();
}

}  // namespace nightfix
