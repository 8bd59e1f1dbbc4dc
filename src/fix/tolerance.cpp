#include "fix/tolerance.hpp"

#include <cmath>

#include "diagnose/mismatch.hpp"
#include "fix/idiom.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

Node value_under(Node dictionary, const std::function<bool(Node)>& is_key) {
  for (const Node pair : dictionary.children()) {
    if (pair.is("pair") && is_key(pair.field("key"))) {
      return pair.field("value");
    }
  }
  return {};
}

void set_in_table(Rewrite& rewrite, Node table, const std::string& dtype, const std::string& value) {
  if (const Node old = tolerance_for(table, dtype)) {
    rewrite.replace(old, value);
  } else {
    rewrite.append(table, "torch." + dtype + ": " + value);
  }
}

/// torch-xpu-ops' {op: {(class, def): {dtype: tol}}}
bool set_in_ops_table(SourceTree& tree, Rewrite& rewrite, const Case& failure, const std::string& value) {
  const SourceFile* utils = ops_test_utils(tree);
  const Node table = utils ? tree.definition_of(*utils, "_xpu_tolerance_override") : Node();
  const auto names = def_and_op_of(tree, failure);
  if (!table.is("dictionary") || !names) {
    return false;
  }
  const Strings test{split_generated_name(failure.test).template_name, names->first};
  const Node of_op = value_under(table, [&](Node key) { return string_value(key) == names->second; });
  const Node of_test = value_under(of_op, [&](Node key) { return strings_in(key) == test; });
  const std::string entry = fmt::format("{}: {{\n    torch.{}: {},\n}}", one_or_tuple(test, '"'), failure.dtype, value);
  if (of_test) {
    set_in_table(rewrite, of_test, failure.dtype, value);
  } else if (of_op) {
    rewrite.claim(of_op);
    rewrite.append(of_op, entry);
  } else {
    rewrite.claim(table);
    rewrite.append(table, fmt::format("{}: {{\n    {}\n}}", python_string(names->second), indented(entry, "    ")));
  }
  return true;
}

/// functorch's opsToleranceOverride("Class", "test", (tol1(...), ...))
bool set_in_overrides(SourceTree& tree, Rewrite& rewrite, const Case& failure, const std::string& table,
                      const Marker* model) {
  const TestSite& site = *failure.site;
  const auto names = def_and_op_of(tree, failure);
  for (const Node decorator : decorators_of(site.function)) {
    const Node overrides = unwrapped(argument(decorator.child(0), 2, "overrides"));
    if (last_name(decorator) != "opsToleranceOverride" || !is_collection(overrides) || !names) {
      continue;
    }
    Strings words{python_string(names->second), table, "device_type=" + python_string(failure.device)};
    const std::string variant = site.parameters.substr(std::min(names->second.size() + 1, site.parameters.size()));
    if (model) {
      words.front() = argument(model->call, 0).str();
    }
    const std::string spelled_variant = !model ? variant : string_value(argument(model->call, 1)).value_or("");
    if (!spelled_variant.empty()) {
      words.insert(words.begin() + 1, python_string(spelled_variant));
    }
    rewrite.claim(overrides);
    const std::string maker = spelled_variant.empty() ? "tol1" : "tol2";
    const auto& imports = tree.module(overrides.file()).imports;
    rewrite.append(overrides, bracketed(maker + "(", words, overrides.file().indent_at(overrides.begin()).size() + 4));
    if (imports.contains("opsToleranceOverride")) {
      rewrite.import(overrides.file(), {imports.at("opsToleranceOverride").module, maker});
    }
    rewrite.import(overrides.file(), {kCommonDeviceType, "tol"});
    return true;
  }
  return false;
}

}  // namespace

bool is_mismatch(std::string_view error) {
  return contains(error, "are not close") || contains(error, "bsolute difference");
}

std::optional<Deviation> deviation_of(const Case& failure) {
  static const std::string kFigures = R"( difference: (\S+)(?: at index (\([^)]*\)|\d+))? \(up to (\S+) allowed\))";
  static const RE2 kAbsolute("[Aa]bsolute" + kFigures);
  static const RE2 kRelative("[Rr]elative" + kFigures);
  Deviation deviation;
  std::string absolute_at;
  std::string relative_at;
  const bool is_inexact =
      failure.dtype.empty() || contains(failure.dtype, "float") || contains(failure.dtype, "complex");
  if (!is_inexact ||
      !RE2::PartialMatch(failure.error, kAbsolute, &deviation.absolute, &absolute_at, &deviation.allowed_absolute) ||
      !RE2::PartialMatch(failure.error, kRelative, &deviation.relative, &relative_at, &deviation.allowed_relative) ||
      !std::isfinite(deviation.absolute) || std::isnan(deviation.relative) ||
      deviation.allowed_absolute + deviation.allowed_relative == 0) {
    return std::nullopt;
  }
  const std::optional<Reading> reading = read_mismatch(failure.error, failure.test.name);
  if (!reading || reading->key == "count") {
    return std::nullopt;
  }
  deviation.is_one_element = absolute_at == relative_at;
  deviation.is_small = reading->key == "small";
  return deviation;
}

std::vector<const Marker*> tolerances_of(SourceTree& tree, const Case& failure) {
  std::vector<const Marker*> markers = markers_of(tree, failure.test, failure.site);
  std::erase_if(markers, [&](const Marker* marker) {
    return marker->effect != Effect::tolerance || !reaches_dtype(*marker, failure.dtype);
  });
  return markers;
}

bool is_precision_marker(const Marker& marker) { return last_name(marker.value) == "precisionOverride"; }

Node tolerance_table_of(const Marker& marker) {
  const Node table = marker.value.is("call") ? argument(marker.value, 0) : marker.value;
  return table.is("dictionary") ? table : Node();
}

Node tolerance_for(Node table, const std::string& dtype) {
  return value_under(table, [&](Node key) { return !dtype.empty() && dtype_named(key.text()) == dtype; });
}

bool set_tolerance(SourceTree& tree, Rewrite& rewrite, const Case& failure, const std::string& value, bool is_precision,
                   const Marker* model) {
  const std::string maker = is_precision ? "precisionOverride" : "toleranceOverride";
  if (failure.dtype.empty()) {
    return false;
  }
  // Of several overrides only the last counts, for every dtype.
  const Marker* last = nullptr;
  for (const Marker* marker : tolerances_of(tree, failure)) {
    if (reaches_device(*marker, failure.device) && is_precision_marker(*marker) == is_precision) {
      last = marker;
    }
  }
  const bool is_own = last && last->devices == Strings{failure.device} && !last->condition &&
                      tolerance_table_of(*last) && (!last->def_name.empty() || last->owners.size() == 1);
  if (is_own) {
    set_in_table(rewrite, tolerance_table_of(*last), failure.dtype, value);
    return true;
  }
  const std::string table = fmt::format("{{torch.{}: {}}}", failure.dtype, value);
  const bool is_borrowed = !failure.site || failure.site->def.file != failure.test.file;
  if (!is_precision && is_borrowed && inherits_from_cuda(tree, failure) &&
      set_in_ops_table(tree, rewrite, failure, value)) {
    return true;
  }
  if (!failure.site) {
    return false;
  }
  if (!is_precision && !(model && model->op_call) && set_in_overrides(tree, rewrite, failure, table, model)) {
    return true;
  }
  const std::string decorator = maker + "(" + table + ")";
  // An entry for all dtypes would hide another dtype's.
  const Strings dtypes{failure.dtype};
  Node place = failure.site->op_call;
  if (model && model->form == MarkerForm::decorate_info && is_collection(model->node.parent())) {
    const bool is_later =
        last && last->node.parent() == model->node.parent() && last->node.begin() > model->node.begin();
    place = is_later ? last->node : model->node;
    rewrite.insert(place, Side::after, decorate_info(decorator, failure, dtypes, place));
  } else if (!place || !add_to_op_entry(rewrite, failure, "decorators", decorator, dtypes)) {
    const std::optional<std::string> condition = params_condition({failure});
    if (!condition) {
      return false;
    }
    place = failure.site->function;
    rewrite.decorate(place, decorate_if(rewrite, place, decorator, *condition));
  }
  rewrite.import(place.file(), {kCommonDeviceType, maker});
  if (value.starts_with("tol(")) {
    rewrite.import(place.file(), {kCommonDeviceType, "tol"});
  }
  return true;
}

bool set_override_kwargs(SourceTree& tree, Rewrite& rewrite, const Case& failure,
                         const std::map<std::string, std::string>& tolerances) {
  const SourceFile& file = *tree.file(failure.test.file);
  const auto& assignments = tree.module(file).assignments;
  const auto table = std::ranges::find_if(assignments, [&](Node assignment) {
    const Node target = assignment.field("left");
    return spelled("tolerance_table", target.field("value").text()) &&
           string_value(target.field("subscript")) == failure.device && assignment.field("right").is("dictionary");
  });
  const auto names = def_and_op_of(tree, failure);
  if (table == assignments.end() || !names || failure.dtype.empty()) {
    return false;
  }
  const Marker* own = nullptr;
  for (const Marker* marker : tolerances_of(tree, failure)) {
    if (marker->form == MarkerForm::table_entry && has(marker->devices, failure.device) && (!own || marker->dtypes)) {
      own = marker;
    }
  }
  Strings items;
  for (const Node pair : own ? own->value.children() : std::vector<Node>()) {
    if (!tolerances.contains(string_value(pair.field("key")).value_or(""))) {
      items.push_back(pair.str());
    }
  }
  for (const auto& [key, value] : tolerances) {
    items.push_back(python_string(key) + ": " + value);
  }
  if (own && own->dtypes) {
    rewrite.replace(own->value, "{" + join(items, ", ") + "}");
    return true;
  }
  std::string dtype = "torch." + failure.dtype;
  for (const auto& [name, value] : tree.module(file).values) {
    dtype = value.text() == "torch." + failure.dtype ? name : dtype;
  }
  const std::string variant = failure.site && !failure.site->variant.empty() ? "." + failure.site->variant : "";
  rewrite.append(table->field("right"),
                 bracketed(fmt::format("({}, {}): {{", python_string(names->second + variant), dtype), items, 4));
  return true;
}

}  // namespace nightfix
