#include "source/test_class.hpp"

#include "source/test_name.hpp"

namespace nightfix {
namespace {

std::vector<Node> last_first(const std::vector<Node>& nodes) { return {nodes.rbegin(), nodes.rend()}; }

/// Collects a class's methods. The first to claim a name keeps it, so sources are visited in Python's order of lookup.
class MethodCollector {
 public:
  MethodCollector(SourceTree& tree, TestClass& result) : tree_(tree), result_(result) {}

  void add_named(const SourceFile& file, const std::string& name) {
    if (has(visited_, file.path() + ":" + name)) {
      return;
    }
    visited_.push_back(file.path() + ":" + name);
    add_assigned(file, name);
    for (const Node call : tree_.module(file).calls) {
      if (last_name(call) == "copy_tests") {
        add_copied(call, name);
      }
    }
    const Node found = tree_.definition_of(file, name);
    if (found.is("class_definition")) {
      add_class(found);
    } else if (found.is("call")) {
      result_.is_derived = true;
      add_named(found.file(), argument(found, 0).str());
    } else if (found.is("identifier") || found.is("attribute")) {
      add_named(found.file(), found.str());
    }
  }

 private:
  void add_assigned(const SourceFile& file, const std::string& name) {
    for (const Node assignment : last_first(tree_.module(file).assignments)) {
      const Node target = assignment.field("left");
      if (target.is("attribute") && target.field("object").text() == name) {
        add_value(target.field("attribute").str(), assignment.field("right"));
      }
    }
  }

  /// The value may be wrapped in decorators that are written as calls.
  void add_value(const std::string& method, Node value) {
    for (value = unwrapped(value); value.is("call");) {
      value = unwrapped(argument(value, 0));
    }
    const Node function = value.is("identifier") ? tree_.definition_of(value.file(), value.text()) : Node();
    if (function.is("function_definition")) {
      result_.methods.emplace(method, function);
    }
  }

  /// Inductor's copy_tests takes the source and then the target; torch-xpu-ops' takes them the other way round.
  void add_copied(Node call, const std::string& name) {
    const auto& imports = tree_.module(call.file()).imports;
    const auto import = imports.find("copy_tests");
    const int target = import != imports.end() && import->second.module.ends_with("xpu_test_utils") ? 0 : 1;
    if (argument(call, target).text() == name) {
      result_.copies.push_back(call);
      if (const Node own = tree_.definition_of(call.file(), name); target == 0 && own.is("class_definition")) {
        add_class(own);
      }
      add_named(call.file(), argument(call, 1 - target).str());
    }
  }

  void add_class(Node definition) {
    if (has(result_.definitions, definition)) {
      return;
    }
    result_.definitions.push_back(definition);
    for (const Node statement : last_first(statements_of(definition.field("body")))) {
      if (statement.is("function_definition")) {
        result_.methods.emplace(statement.field("name").str(), statement);
      }
    }
    for (const Node base : definition.field("superclasses").children()) {
      // The frameworks' own base classes hold no tests, and are costly to parse.
      const auto& imports = tree_.module(definition.file()).imports;
      const auto import = imports.find(base.str().substr(0, base.text().find('.')));
      if (import == imports.end() || !import->second.module.starts_with("torch") ||
          !base.text().ends_with("TestCase")) {
        add_named(definition.file(), base.str());
      }
    }
  }

  SourceTree& tree_;
  TestClass& result_;
  Strings visited_;
};

/// For a class such as DynamicShapesMiscTests, which a function makes from one that the file only mentions.
std::string class_behind(SourceTree& tree, const SourceFile& file, const std::string& made) {
  Node best;
  for (const std::string_view kind : {"attribute", "identifier"}) {
    for (const Node mention : file.root().find_all(kind)) {
      const std::string name = last_name(mention);
      if (name.size() > last_name(best).size() && contains(name, "Test") && contains(made, name) &&
          !mention.parent().is("class_definition") && tree.definition_of(file, mention.text()).is("class_definition") &&
          !mention.ancestor("class_definition")) {
        best = mention;
      }
    }
  }
  return best.str();
}

TestClass read_test_class(SourceTree& tree, const SourceFile& file, const std::string& reported) {
  const PythonModule& module = tree.module(file);
  TestClass result{reported};
  if (reported.empty()) {
    std::ranges::copy_if(module.definitions, std::inserter(result.methods, result.methods.end()),
                         [](const auto& entry) { return entry.second.is("function_definition"); });
    return result;
  }
  if (const std::string base = split_generated_name({"", reported, ""}).template_name; !module.binds(reported)) {
    result.name = base;
  }
  for (const Node call : module.calls) {
    if (last_name(call) == "instantiate_device_type_tests" && last_name(argument(call, 0)) == result.name) {
      result.instantiation = call;
    }
  }
  MethodCollector collector(tree, result);
  if (result.instantiation) {
    collector.add_named(file, argument(result.instantiation, 0).str());
  } else if (module.binds(result.name)) {
    collector.add_named(file, result.name);
  } else if (const std::size_t nesting = reported.rfind("::"); nesting != std::string::npos) {
    for (const Node inner : file.root().find_all("class_definition")) {
      if (inner.field("name").text() == reported.substr(nesting + 2)) {
        for (const Node method : statements_of(inner.field("body"))) {
          result.methods.emplace(method.field("name").str(), method);
        }
      }
    }
  } else if (const std::string behind = class_behind(tree, file, reported); !behind.empty()) {
    result.is_derived = true;
    collector.add_named(file, behind);
  }
  return result;
}

}  // namespace

const TestClass& test_class(SourceTree& tree, const SourceFile& file, const std::string& reported_class) {
  return tree.remembered("class " + file.path() + "::" + reported_class,
                         [&] { return read_test_class(tree, file, reported_class); });
}

Strings class_names_in(SourceTree& tree, const SourceFile& file) {
  Strings names;
  for (const auto& [name, definition] : tree.module(file).definitions) {
    if (definition.is("class_definition")) {
      names.push_back(name);
    }
  }
  for (const Node call : tree.module(file).calls) {
    if (last_name(call) == "instantiate_device_type_tests") {
      add_once(names, last_name(argument(call, 0)));
    }
  }
  return names;
}

}  // namespace nightfix
