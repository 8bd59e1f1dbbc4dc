#pragma once

#include <map>
#include <optional>
#include <string>

#include "source/syntax.hpp"
#include "util/text.hpp"

namespace nightfix {

/// The expression without the parentheses around it.
Node unwrapped(Node expression);
/// `c` for `c`, `a.b.c` and `a.b.c(...)`, and for a decorator of any of these.
std::string last_name(Node expression);
/// The text between the quotes of a string, or of adjacent strings. Nothing if it interpolates or is no string.
std::optional<std::string> string_value(Node expression);
/// Whether it is a tuple, a list or a set.
bool is_collection(Node expression);
/// The elements of a collection; of anything else, itself.
std::vector<Node> elements_of(Node expression);
/// The values of the string literals among those elements.
Strings strings_in(Node expression);

constexpr int kKeywordOnly = -1;
/// The value that a call passes by that keyword or at that position.
Node argument(Node call, int position, std::string_view keyword = "");
std::vector<Node> arguments_of(Node call);
/// The calls from `scope` down whose function's last name is `name`.
std::vector<Node> calls_to(Node scope, std::string_view name);
/// Whether that identifier occurs from `scope` down.
bool mentions(Node scope, std::string_view identifier);

/// A def or a class together with its decorators.
Node with_decorators(Node definition);
std::vector<Node> decorators_of(Node definition);
Strings parameters_of(Node function);
/// The statements of a module or block, with those under its if, try and with. Defs come without their decorators.
std::vector<Node> statements_of(Node block);
/// The assignments among those statements.
std::vector<Node> assignments_of(Node block);
/// The whole statement that a node is part of.
Node statement_of(Node node);

/// One name that an import statement binds.
struct Import {
  std::string module;  ///< With its leading dots.
  std::string name;    ///< Empty for `import module`.
  std::string bound;
  Node element;  ///< `name` or `name as bound` in the statement.
};

std::vector<Import> imports_of(Node block);

/// What a module binds at its top level. For a name bound twice, the last.
struct PythonModule {
  explicit PythonModule(Node root);

  std::map<std::string, Node> definitions;  ///< Defs and classes.
  std::map<std::string, Node> values;       ///< The right sides of `name = ...`.
  std::map<std::string, Import> imports;
  std::vector<Node> assignments;
  std::vector<Node> calls;  ///< The statements that are one call.

  bool binds(const std::string& name) const {
    return definitions.contains(name) || values.contains(name) || imports.contains(name);
  }
};

}  // namespace nightfix
