#include "fix/nan_min_max_kernel.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "fix/nan_min_max_operand.hpp"

namespace nightfix {
namespace {

/// The grammar knows neither CUDA's nor SYCL's annotations, and loses the code around one.
const SourceFile& without_annotations(SourceTree& tree, const std::string& path) {
  static const RE2 annotation(
      R"((\b(GPU_LAMBDA|C10_(HOST_DEVICE|DEVICE|ALWAYS_INLINE)|SYCL_EXTERNAL|__restrict__|)"
      R"(__(device|host|global|forceinline|shared)__)\b|C10_LAUNCH_BOUNDS_\d\(.*\)|<<<[^;]*?>>>))");
  return *tree.remembered("kernel " + path, [&] {
    std::string text = tree.bytes(path).value_or("");
    re2::StringPiece rest(text);
    for (re2::StringPiece found; RE2::FindAndConsume(&rest, annotation, &found);) {
      text.replace(found.data() - text.data(), found.size(), found.size(), ' ');
    }
    return std::make_shared<const SourceFile>(path, text);
  });
}

std::string name_of_definition(Node definition) {
  return definition.is("function_definition") ? declared_name(definition.field("declarator"))
                                              : definition.field("name").str();
}

std::vector<Node> kernel_definitions(const SourceFile& file) {
  std::vector<Node> definitions;
  for (const char* kind : {"function_definition", "struct_specifier", "class_specifier"}) {
    for (const Node definition : file.root().find_all(kind)) {
      if (definition.field("body") && !definition.ancestor("field_declaration_list")) {
        definitions.push_back(definition);
      }
    }
  }
  return definitions;
}

/// Whether `node` runs for integers or booleans alone, by the branch or the dispatch that holds it.
bool is_integer_code(Node node) {
  static const RE2 condition(R"(\(\s*(\w+::)*(isIntegralType\(.*\)|is_integral_v<.*>|[^!&|]*== *(\w+::)*k?Bool)\s*\))");
  static const RE2 floating_types("FLOATING|ALL_TYPES");
  for (Node parent = node.parent(); parent; node = parent, parent = parent.parent()) {
    if (parent.is("if_statement") && parent.field("consequence") == node &&
        RE2::FullMatch(parent.field("condition").text(), condition)) {
      return true;
    }
    if (parent.is("call_expression") && callee_name(parent).starts_with("AT_DISPATCH") &&
        contains(parent.text(), "INTEGRAL_TYPES") && !RE2::PartialMatch(parent.text(), floating_types)) {
      return true;
    }
  }
  return false;
}

/// "min" or "max" for a function of two values that tests for NaN and returns the value that it tested.
std::string nan_helper_kind(Node function) {
  const std::string name = lower(name_of_definition(function));
  const std::vector<Node> parameters = function.field("declarator").field("parameters").children();
  if (parameters.size() != 2 || contains(name, "min") == contains(name, "max")) {
    return "";
  }
  const auto returns_when_nan = [&](Node tested, Node returned) {
    const std::string pattern =
        fmt::format(R"((isnan(<\w+>)?\({0}\)|\b{0} != {0}\b)[\s)]*(\?|\{{?\s*return)\s*{1}\b)",
                    RE2::QuoteMeta(declared_name(tested)), RE2::QuoteMeta(declared_name(returned)));
    return RE2::PartialMatch(function.field("body").text(), RE2(pattern));
  };
  const Node a = parameters[0];
  const Node b = parameters[1];
  const bool keeps =
      (returns_when_nan(a, a) || returns_when_nan(b, b)) && !returns_when_nan(a, b) && !returns_when_nan(b, a);
  return !keeps ? "" : contains(name, "min") ? "min" : "max";
}

/// `reached` and every definition of the file that its floating-point code uses.
std::vector<Node> with_used_definitions(std::vector<Node> reached, const std::vector<Node>& definitions) {
  for (std::size_t index = 0; index < reached.size(); ++index) {
    for (const char* kind : {"identifier", "type_identifier"}) {
      for (const Node use : reached[index].find_all(kind)) {
        for (const Node definition : definitions) {
          if (name_of_definition(definition) == use.text() && !is_integer_code(use) &&
              nan_helper_kind(definition).empty()) {
            add_once(reached, definition);
          }
        }
      }
    }
  }
  return reached;
}

std::string kernel_names_pattern(const std::string& op) {
  static const std::map<std::string, std::string> other_names = {
      {"max", "max|maximum"}, {"min", "min|minimum"}, {"amax", "max_values"}, {"amin", "min_values"},
      {"clip", "clamp"},      {"hardtanh", "clamp"},  {"relu6", "clamp"},     {"relu", "relu|clamp_min"}};
  const auto other = other_names.find(op);
  return "(" + (other == other_names.end() ? RE2::QuoteMeta(op) : other->second) + ")";
}

std::string namespace_of(Node node) {
  const Node space = node.ancestor("namespace_definition");
  return !space ? "" : namespace_of(space) + (space.field("name") ? space.field("name").str() + "::" : "");
}

}  // namespace

std::vector<BareCalls> bare_calls_of(SourceTree& tree, const std::string& op) {
  const std::string& device = tree.checkout().settings.device;
  const std::string names = kernel_names_pattern(op);
  const RE2 entry_name("(launch_)?" + names + "(_scalar)?(_" + device + ")?_kernel(_" + device + "|_impl)*");
  const RE2 dispatch_name("\"" + names + "_" + device + "\"");
  const RE2 mention(entry_name.pattern() + "|" + dispatch_name.pattern());
  const RE2 kernel_file("(.*/)?" + device + R"(/.*\.(cpp|cu|cuh|h))");

  std::vector<BareCalls> found;
  for (const std::string& path : tree.paths()) {
    if (!RE2::FullMatch(path, kernel_file) || !RE2::PartialMatch(tree.bytes(path).value_or(""), mention)) {
      continue;
    }
    BareCalls kernel{&without_annotations(tree, path), {}};
    const std::vector<Node> definitions = kernel_definitions(*kernel.file);
    std::vector<Node> entries;
    std::copy_if(definitions.begin(), definitions.end(), std::back_inserter(entries), [&](Node definition) {
      return RE2::FullMatch(name_of_definition(definition), entry_name) ||
             RE2::PartialMatch(definition.text(), dispatch_name);
    });
    for (const Node definition : with_used_definitions(entries, definitions)) {
      for (const Node call : definition.find_all("call_expression")) {
        if (is_bare_min_max(call) && !is_integer_code(call)) {
          add_once(kernel.calls, call);
        }
      }
    }
    if (!kernel.calls.empty()) {
      found.push_back(kernel);
    }
  }
  return found;
}

FoundHelpers nan_helpers_for(SourceTree& tree, const BareCalls& kernel) {
  static const RE2 nan_test(R"(isnan|\w != \w)");
  const fs::path folder = fs::path(kernel.file->path()).parent_path();
  std::map<std::string, std::string> directives = {{kernel.file->path(), ""}};
  std::string sibling_directive = "#include \"{}\"";
  for (const Node include : kernel.file->root().find_all("preproc_include")) {
    const std::string_view spelled = include.field("path").text();
    const fs::path header(spelled.substr(1, spelled.size() - 2));
    for (const std::string& path : tree.paths_named(header.filename())) {
      if (path.ends_with("/" + header.string())) {
        directives.emplace(path, "");
      }
      if (path == folder / header.filename() && spelled.starts_with('<')) {
        sibling_directive = "#include <" + (header.parent_path() / "{}>").string();
      }
    }
  }
  for (const std::string& path : tree.paths()) {
    if (path.starts_with(folder.string()) && fs::path(path).parent_path() == folder &&
        (path.ends_with(".h") || path.ends_with(".cuh"))) {
      directives.emplace(path, replace_all(sibling_directive, "{}", fs::path(path).filename().string()));
    }
  }

  FoundHelpers found;
  const Node first_call = kernel.calls.front();
  for (const bool is_included : {true, false}) {
    for (const auto& [path, directive] : directives) {
      if (directive.empty() != is_included || !RE2::PartialMatch(tree.bytes(path).value_or(""), nan_test)) {
        continue;
      }
      for (const Node function : kernel_definitions(without_annotations(tree, path))) {
        const std::string kind = nan_helper_kind(function);
        std::string& name = kind == "min" ? found.names.min : found.names.max;
        const auto is_that_kind = [&](Node call) { return contains(callee_name(call), kind); };
        if (kind.empty() || !name.empty() || std::none_of(kernel.calls.begin(), kernel.calls.end(), is_that_kind)) {
          continue;
        }
        const std::string space = namespace_of(function);
        name = (namespace_of(first_call).starts_with(space) ? "" : space) + name_of_definition(function);
        if (!is_included) {
          add_once(found.missing_includes, directive);
        }
      }
    }
  }
  return found;
}

}  // namespace nightfix
