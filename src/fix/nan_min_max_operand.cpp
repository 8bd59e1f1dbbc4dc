#include "fix/nan_min_max_operand.hpp"

#include <re2/re2.h>

#include <optional>

namespace nightfix {
namespace {

using Family = OperandType::Family;
using Lanes = OperandType::Lanes;

/// The type that `spelling` names at `use`, through one alias.
OperandType spelled_type(const std::string& spelling, Node use) {
  static const RE2 integer(R"((?i)\b(u?(int|long|short|char)\d*(_t)?|unsigned|bool|ptrdiff_t|\w*(size|index)\w*)\b)");
  static const RE2 named_lanes(R"(^(const )?_*(nv_)?(float|double|half|bfloat16)[234]\b)");
  static const RE2 indexed_lanes(R"(\b(vec|marray)<|sycl::(float|double|half)\d)");
  std::string meaning = spelling;
  for (const Node alias : use.file().root().find_all("alias_declaration")) {
    if (alias.field("name").text() == spelling && alias.parent().contains(use)) {
      meaning = alias.field("type").text();
    }
  }
  const Lanes lanes = RE2::PartialMatch(meaning, named_lanes)     ? Lanes::named
                      : RE2::PartialMatch(meaning, indexed_lanes) ? Lanes::indexed
                                                                  : Lanes::one;
  return {RE2::PartialMatch(meaning, integer) ? Family::integer : Family::floating, spelling, lanes};
}

Node scope_of_declaration(Node declaration) {
  Node scope = declaration.parent();
  while (declaration.is("parameter_declaration") && scope && !scope.field("body")) {
    scope = scope.parent();
  }
  return scope;
}

/// The innermost declarator of that name which `use` can see.
Node declarator_of(Node use) {
  Node found;
  for (const char* kind : {"field_declaration", "parameter_declaration", "declaration"}) {
    for (const Node declaration : use.file().root().find_all(kind)) {
      const Node scope = scope_of_declaration(declaration);
      for (const Node declarator : declaration.fields("declarator")) {
        const bool is_declared = declaration.is("field_declaration") || declarator.end() <= use.begin();
        if (is_declared && declared_name(declarator) == use.text() && scope.contains(use) &&
            (!found || scope_of_declaration(found.parent()).contains(scope))) {
          found = declarator;
        }
      }
    }
  }
  return found;
}

OperandType type_of_variable(Node use) {
  const Node declarator = declarator_of(use);
  const Node type = declarator.parent().field("type");
  if (!type || type.text() == "auto") {
    return type_of_operand(declarator.field("value"));
  }
  OperandType declared = spelled_type(type.str(), use);
  const Node inner = declarator.is("init_declarator") ? declarator.field("declarator") : declarator;
  declared.is_pointer = inner.is("pointer_declarator") || inner.is("array_declarator");
  return declared;
}

/// The type that a call converts to, if it is a cast or a constructor.
std::optional<std::string> converted_type(Node call) {
  static const RE2 cast(R"(\w+_cast<(.*)>|(?:std::)?numeric_limits<(.*)>::\w+)");
  static const RE2 type(R"((?:make_)?((?:\w+::)*(?:\w+_t|T|Vec\w*|_*(?:float|double|half|int|long)\d*|Half|BFloat16|)"
                        R"((?:vec|marray)<.*>)))");
  std::string first;
  std::string second;
  const std::string_view function = call.field("function").text();
  if (RE2::FullMatch(function, cast, &first, &second) || RE2::FullMatch(function, type, &first)) {
    return first + second;
  }
  return std::nullopt;
}

/// The type of arithmetic on all of these.
OperandType widest_type(const std::vector<Node>& operands) {
  OperandType widest;
  for (const Node operand : operands) {
    const OperandType type = type_of_operand(operand);
    const auto rank = [](const OperandType& each) {
      return std::tuple(each.family, each.lanes, !each.spelling.empty());
    };
    if (rank(type) > rank(widest)) {
      widest = type;
    }
  }
  return widest;
}

}  // namespace

OperandType type_of_operand(Node expression) {
  static const RE2 whole_number(R"([-+]?(0[xX][\da-fA-F']+|[\d']+)[uUlL]*)");
  if (expression.is("number_literal")) {
    return {RE2::FullMatch(expression.text(), whole_number) ? Family::integer : Family::floating};
  }
  if (expression.is("identifier")) {
    return type_of_variable(expression);
  }
  if (expression.is("cast_expression") || expression.is("compound_literal_expression")) {
    return spelled_type(expression.field("type").str(), expression);
  }
  if (expression.is("call_expression")) {
    const auto converted = converted_type(expression);
    return converted ? spelled_type(*converted, expression) : widest_type(expression.field("arguments").children());
  }
  if (expression.is("subscript_expression") || expression.is("pointer_expression") ||
      expression.is("field_expression")) {
    const OperandType whole = type_of_operand(expression.field("argument"));
    if (whole.is_pointer && !expression.is("field_expression")) {
      return {whole.family, whole.spelling, whole.lanes};
    }
    // A member of any other struct could be a size.
    return {expression.is("field_expression") && whole.lanes == Lanes::one ? Family::unknown : whole.family};
  }
  if (expression.is("conditional_expression")) {
    return widest_type({expression.field("consequence"), expression.field("alternative")});
  }
  return expression.is("sizeof_expression") ? OperandType{Family::integer} : widest_type(expression.children());
}

Constness constness_of(Node expression) {
  static const RE2 not_a_number(R"(NAN|CUDART_NAN(_F)?|(std::)?(numeric_limits<.*>::quiet_NaN\(\)|nanf?\(""\)))");
  static const RE2 limit(R"(INFINITY|(FLT|DBL)_(MAX|MIN)|(std::)?numeric_limits<.*>::(infinity|max|min|lowest)\(\))");
  if (RE2::FullMatch(expression.text(), not_a_number)) {
    return Constness::nan;
  }
  if (expression.is("number_literal") || RE2::FullMatch(expression.text(), limit)) {
    return Constness::number;
  }
  std::vector<Node> parts;
  if (expression.is("unary_expression") || expression.is("parenthesized_expression")) {
    parts = expression.children();
  } else if (expression.is("cast_expression")) {
    parts = {expression.field("value")};
  } else if (expression.is("compound_literal_expression")) {
    parts = expression.field("value").children();
  } else if (expression.is("call_expression") && converted_type(expression)) {
    parts = expression.field("arguments").children();
  }
  const Constness first = parts.empty() ? Constness::variable : constness_of(parts.front());
  const bool is_uniform =
      std::all_of(parts.begin(), parts.end(), [&](Node part) { return constness_of(part) == first; });
  return is_uniform ? first : Constness::variable;
}

std::string declared_name(Node declarator) {
  while (declarator.field("declarator") || declarator.is("reference_declarator")) {
    declarator = declarator.is("reference_declarator") ? declarator.child(0) : declarator.field("declarator");
  }
  return declarator.str();
}

std::string callee_name(Node call) {
  Node name = call.field("function");
  while (name.field("name")) {
    name = name.field("name");
  }
  return name.is("identifier") ? name.str() : "";
}

}  // namespace nightfix
