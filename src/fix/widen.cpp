#include "fix/widen.hpp"

#include "source/condition.hpp"
#include "source/marker.hpp"

namespace nightfix {
namespace {

bool is_negative(Node test) {
  const std::string_view relation = test.field("operators").text();
  return relation == "!=" || relation.starts_with("not");
}

/// The string "cuda" that a comparison is about.
Node cuda_literal_of(Node comparison) {
  for (const Node side : comparison.children()) {
    for (const Node element : elements_of(side)) {
      if (string_value(element) == "cuda") {
        return element;
      }
    }
  }
  return {};
}

bool is_logical(Node node) {
  return node.is("boolean_operator") || node.is("not_operator") || node.is("parenthesized_expression");
}

}  // namespace

std::vector<CudaCondition> cuda_conditions_in(Node function, const std::string& device) {
  std::vector<CudaCondition> conditions;
  for (const std::string_view kind : {"comparison_operator", "attribute", "call"}) {
    for (const Node test : function.field("body").find_all(kind)) {
      if (!contains(test.text(), "cuda")) {
        continue;
      }
      const bool is_about_cuda = test.is("comparison_operator")
                                     ? cuda_literal_of(test) && test.children().size() == 2
                                     : last_name(test) != "is_available" && is_device_test(test, "cuda");
      if (!is_about_cuda) {
        continue;
      }
      Node whole = test;
      bool holds_on_cuda = !is_negative(test);
      for (; is_logical(whole.parent()); whole = whole.parent()) {
        holds_on_cuda = holds_on_cuda != whole.parent().is("not_operator");
      }
      if (!contains(lower(whole.text()), device)) {
        conditions.push_back({test, branch_under(whole, holds_on_cuda), statement_of(test)});
      }
    }
  }
  std::ranges::sort(conditions, {}, [](const CudaCondition& condition) { return condition.test.begin(); });
  return conditions;
}

void widen(Rewrite& rewrite, Node test, const std::string& device, const std::string& also) {
  const Node literal = cuda_literal_of(test);
  const std::string name = python_string(device, quote_in(test));
  const std::string_view relation = test.field("operators").text();
  if (also.empty() && literal && is_collection(literal.parent())) {
    rewrite.insert(literal, Side::after, name);
    return;
  }
  if (also.empty() && literal == test.child(1) && (relation == "==" || relation == "!=")) {
    rewrite.replace(test, fmt::format("{} {} ({}, {})", test.child(0).text(), is_negative(test) ? "not in" : "in",
                                      literal.text(), name));
    return;
  }
  const std::string word = is_negative(test) ? "and" : "or";
  // A variable's name may hold the word too.
  const std::size_t at = test.text().rfind("cuda", literal ? literal.end() - test.begin() : std::string::npos);
  std::string twin = test.str().replace(at, std::string_view("cuda").size(), device);
  if (!also.empty()) {
    twin = is_negative(test) ? fmt::format("({} or not {})", twin, also) : fmt::format("({} and {})", twin, also);
  }
  const Node parent = test.parent();
  if (parent.is("boolean_operator") && parent.field("operator").text() == word) {
    Node chain = parent;
    while (chain.parent().is("boolean_operator") && chain.parent().field("operator").text() == word) {
      chain = chain.parent();
    }
    rewrite.edit(test.file(), {chain.end(), chain.end(), " " + word + " " + twin});
    return;
  }
  const std::string both = fmt::format("{} {} {}", test.text(), word, twin);
  const bool needs_parentheses =
      parent.is("boolean_operator") || parent.is("not_operator") || parent.is("comparison_operator");
  rewrite.replace(test, needs_parentheses ? "(" + both + ")" : both);
}

}  // namespace nightfix
