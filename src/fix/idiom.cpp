#include "fix/idiom.hpp"

#include <fmt/format.h>

#include "fix/parameters.hpp"
#include "source/marker.hpp"
#include "source/test_name.hpp"

namespace nightfix {

std::string one_or_tuple(const Strings& words, char quote) {
  Strings literals;
  for (const std::string& word : words) {
    literals.push_back(python_string(word, quote));
  }
  return literals.size() == 1 ? literals.front() : "(" + join(literals, ", ") + ")";
}

std::string dtype_tuple(const Strings& dtypes) {
  return "(torch." + join(dtypes, ", torch.") + (dtypes.size() == 1 ? ",)" : ")");
}

std::string is_one_of(const Strings& dtypes) {
  return dtypes.size() == 1 ? "== torch." + dtypes.front() : "in " + dtype_tuple(dtypes);
}

void set_keyword(Rewrite& rewrite, Node call, const std::string& keyword, const std::string& value) {
  if (const Node old = argument(call, kKeywordOnly, keyword)) {
    rewrite.replace(old, value);
  } else {
    rewrite.append(call.field("arguments"), keyword + "=" + value);
  }
}

std::string decorate_info(const std::string& decorator, const Case& failure, const Strings& dtypes, Node neighbour) {
  const char quote = quote_in(neighbour);
  Strings arguments{decorator, python_string(failure.site->class_name, quote),
                    python_string(failure.site->def_name, quote),
                    "device_type=" + python_string(failure.device, quote)};
  if (!dtypes.empty()) {
    arguments.push_back("dtypes=" + dtype_tuple(dtypes));
  }
  return bracketed("DecorateInfo(", arguments, neighbour.file().indent_at(neighbour.begin()).size());
}

bool add_to_op_entry(Rewrite& rewrite, const Case& failure, const std::string& keyword, const std::string& decorator,
                     const Strings& dtypes) {
  const Node entry = failure.site->op_call;
  const Node list = unwrapped(argument(entry, kKeywordOnly, keyword));
  if (list && !is_collection(list)) {
    return false;
  }
  const std::vector<Node> elements = list ? list.children() : arguments_of(entry);
  const std::string info = decorate_info(decorator, failure, dtypes, elements.empty() ? list : elements.back());
  if (list) {
    rewrite.append(list, info);
  } else {
    rewrite.claim(entry);
    rewrite.append(entry.field("arguments"), keyword + "=(\n    " + indented(info, "    ") + ",\n)");
  }
  rewrite.import(entry.file(), {"torch.testing._internal.opinfo.core", "DecorateInfo"});
  return true;
}

bool device_module_has(SourceTree& tree, const std::string& device, const std::string& name) {
  const std::string folder = "torch/" + device + "/";
  const SourceFile* module = tree.file(folder + "__init__.py");
  return has(spelling_words("device_module_names"), name) || (module && tree.module(*module).binds(name)) ||
         tree.is_tracked(folder + name + ".py");
}

std::optional<Strings> dtypes_of_def(Node function, const std::string& device) {
  for (const std::string& name : {"dtypesIf" + upper(device), std::string("dtypes"), std::string("ops")}) {
    for (const Node decorator : decorators_of(function)) {
      if (last_name(decorator) != name) {
        continue;
      }
      if (name == "ops") {
        const Node allowed = argument(decorator.child(0), kKeywordOnly, "allowed_dtypes");
        return allowed ? dtypes_in(allowed) : std::nullopt;
      }
      Strings dtypes;
      for (const Node dtype : arguments_of(decorator.child(0))) {
        dtypes.push_back(dtype_named(dtype.text()));
      }
      return has(dtypes, "") ? std::nullopt : std::optional(dtypes);
    }
  }
  return std::nullopt;
}

std::optional<std::string> params_condition(const std::vector<Case>& tests) {
  const Strings parameters = parameters_of(tests.front().site->function);
  if (!has(parameters, "device") || has(parameters, "dtypes")) {
    return std::nullopt;
  }
  std::map<Strings, Strings> dtypes_by_conditions;
  for (const Case& test : tests) {
    const std::optional<Strings> conditions = parameter_conditions(*test.site);
    if (!conditions) {
      return std::nullopt;
    }
    add_once(dtypes_by_conditions[*conditions], test.dtype);
  }
  Strings alternatives;
  for (const auto& [shared, dtypes] : dtypes_by_conditions) {
    Strings conditions = shared;
    if (has(parameters, "dtype") && !has(dtypes, "")) {
      add_once(conditions, "params[\"dtype\"] " + is_one_of(dtypes));
    }
    alternatives.push_back(join(conditions, " and "));
  }
  const std::string on_device = fmt::format("params[\"device\"].startswith(\"{}\")", tests.front().device);
  if (has(alternatives, "")) {
    return on_device;
  }
  return on_device + " and " +
         (alternatives.size() == 1 ? alternatives.front() : "(" + join(alternatives, " or ") + ")");
}

std::string decorate_if(Rewrite& rewrite, Node function, const std::string& decorator, const std::string& condition) {
  const SourceFile& file = function.file();
  rewrite.import(file, {kCommonUtils, "decorateIf"});
  for (const char* module : {"unittest", "torch"}) {
    if (contains(decorator + condition, module + std::string("."))) {
      rewrite.import(file, {module});
    }
  }
  return bracketed("decorateIf(", {decorator, "lambda params: " + condition}, file.indent_at(function.begin()).size());
}

}  // namespace nightfix
