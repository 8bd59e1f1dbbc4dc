#include "source/python.hpp"

#include <array>

namespace nightfix {

Node unwrapped(Node expression) {
  while (expression.is("parenthesized_expression")) {
    expression = expression.child(0);
  }
  return expression;
}

std::string last_name(Node expression) {
  expression = unwrapped(expression);
  if (expression.is("decorator")) {
    return last_name(expression.child(0));
  }
  if (expression.is("call")) {
    return last_name(expression.field("function"));
  }
  if (expression.is("attribute")) {
    return expression.field("attribute").str();
  }
  return expression.is("identifier") ? expression.str() : "";
}

std::optional<std::string> string_value(Node expression) {
  expression = unwrapped(expression);
  if ((!expression.is("string") && !expression.is("concatenated_string")) ||
      !expression.find_all("interpolation").empty()) {
    return std::nullopt;
  }
  std::string value;
  for (const Node content : expression.find_all("string_content")) {
    value += content.text();
  }
  return value;
}

bool is_collection(Node expression) { return expression.is("tuple") || expression.is("list") || expression.is("set"); }

std::vector<Node> elements_of(Node expression) {
  expression = unwrapped(expression);
  if (!expression) {
    return {};
  }
  return is_collection(expression) ? expression.children() : std::vector{expression};
}

Strings strings_in(Node expression) {
  Strings values;
  for (const Node element : elements_of(expression)) {
    if (const auto value = string_value(element)) {
      values.push_back(*value);
    }
  }
  return values;
}

std::vector<Node> arguments_of(Node call) { return call.field("arguments").children(); }

Node argument(Node call, int position, std::string_view keyword) {
  int index = 0;
  for (const Node given : arguments_of(call)) {
    if (given.is("keyword_argument")) {
      if (given.field("name").text() == keyword) {
        return given.field("value");
      }
    } else if (index++ == position) {
      return given;
    }
  }
  return {};
}

std::vector<Node> calls_to(Node scope, std::string_view name) {
  std::vector<Node> calls = scope.find_all("call");
  std::erase_if(calls,
                [&](Node call) { return !call.field("function").text().ends_with(name) || last_name(call) != name; });
  return calls;
}

bool mentions(Node scope, std::string_view identifier) {
  return std::ranges::any_of(scope.find_all("identifier"), [&](Node name) { return name.text() == identifier; });
}

Node with_decorators(Node definition) {
  return definition.parent().is("decorated_definition") ? definition.parent() : definition;
}

std::vector<Node> decorators_of(Node definition) {
  std::vector<Node> decorators = with_decorators(definition).children();
  std::erase_if(decorators, [](Node node) { return !node.is("decorator"); });
  return decorators;
}

Strings parameters_of(Node function) {
  Strings names;
  for (const Node parameter : function.field("parameters").children()) {
    if (const std::vector<Node> words = parameter.find_all("identifier"); !words.empty()) {
      names.push_back(words.front().str());
    }
  }
  return names;
}

std::vector<Node> statements_of(Node block) {
  static constexpr std::array<std::string_view, 8> kTransparent{"block",          "if_statement",  "elif_clause",
                                                                "else_clause",    "try_statement", "except_clause",
                                                                "finally_clause", "with_statement"};
  std::vector<Node> statements;
  for (const Node child : block.children()) {
    if (has(kTransparent, child.kind())) {
      std::ranges::copy(statements_of(child), std::back_inserter(statements));
    } else if (block.is("block") || block.is("module")) {
      statements.push_back(child.is("decorated_definition") ? child.field("definition") : child);
    }
  }
  return statements;
}

std::vector<Node> assignments_of(Node block) {
  std::vector<Node> assignments;
  for (const Node statement : statements_of(block)) {
    if (statement.child(0).is("assignment")) {
      assignments.push_back(statement.child(0));
    }
  }
  return assignments;
}

Node statement_of(Node node) {
  while (node && !node.parent().is("block") && !node.parent().is("module")) {
    node = node.parent();
  }
  return node;
}

std::vector<Import> imports_of(Node block) {
  std::vector<Import> imports;
  for (const Node statement : statements_of(block)) {
    const bool is_from = statement.is("import_from_statement");
    if (!is_from && !statement.is("import_statement")) {
      continue;
    }
    for (const Node element : statement.fields("name")) {
      const bool is_aliased = element.is("aliased_import");
      const std::string name = is_aliased ? element.field("name").str() : element.str();
      const std::string bound = is_aliased ? element.field("alias").str() : name.substr(0, name.find('.'));
      imports.push_back({is_from ? statement.field("module_name").str() : name, is_from ? name : "", bound, element});
    }
  }
  return imports;
}

PythonModule::PythonModule(Node root) : assignments(assignments_of(root)) {
  for (const Node statement : statements_of(root)) {
    if (statement.is("function_definition") || statement.is("class_definition")) {
      definitions[statement.field("name").str()] = statement;
    } else if (statement.is("expression_statement") && statement.child(0).is("call")) {
      calls.push_back(statement.child(0));
    }
  }
  for (const Node assignment : assignments) {
    if (assignment.field("left").is("identifier") && assignment.field("right")) {
      values[assignment.field("left").str()] = assignment.field("right");
    }
  }
  for (const Import& import : imports_of(root)) {
    imports[import.bound] = import;
  }
}

}  // namespace nightfix
