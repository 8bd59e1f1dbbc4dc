#include "source/condition.hpp"

#include "source/spellings.hpp"

namespace nightfix {

std::vector<Node> operands_of(Node expression, std::string_view word) {
  const Node inner = unwrapped(expression);
  if (!inner.is("boolean_operator") || inner.field("operator").text() != word) {
    return {expression};
  }
  std::vector<Node> operands = operands_of(inner.field("left"), word);
  std::ranges::copy(operands_of(inner.field("right"), word), std::back_inserter(operands));
  return operands;
}

bool is_device_test(Node expression, const std::string& device) {
  expression = unwrapped(expression);
  const auto is_name = [&](Node node) { return string_value(node) == device || string_value(node) == device + ":0"; };
  if (expression.is("comparison_operator")) {
    const std::string_view relation = expression.field("operators").text();
    return (relation == "==" && (is_name(expression.child(0)) || is_name(expression.child(1)))) ||
           (relation == "in" && is_name(expression.child(0)));
  }
  if (expression.is("call") && last_name(expression) == "startswith") {
    return is_name(argument(expression, 0));
  }
  return RE2::FullMatch(replace_all(lower(expression.text()), device, "DEVICE"), spelling_pattern("device_flag"));
}

Node device_in_membership_test(Node expression, const std::string& device) {
  expression = unwrapped(expression);
  if (expression.field("operators").text() == "in") {
    for (const Node element : elements_of(expression.child(1))) {
      if (string_value(element) == device && is_collection(element.parent())) {
        return element;
      }
    }
  }
  return {};
}

bool singles_out(Node condition, const std::string& device) {
  return std::ranges::any_of(operands_of(condition, "or"), [&](Node alternative) {
    const std::vector<Node> parts = operands_of(alternative, "and");
    return parts.size() == 1 ? always_holds_on(alternative, device)
                             : std::ranges::any_of(parts, [&](Node part) { return singles_out(part, device); });
  });
}

bool always_holds_on(Node condition, const std::string& device) {
  return std::ranges::any_of(operands_of(condition, "or"), [&](Node alternative) {
    return is_device_test(alternative, device) || device_in_membership_test(alternative, device);
  });
}

}  // namespace nightfix
