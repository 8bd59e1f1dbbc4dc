#include "fix/cuda_branch.hpp"

#include "source/marker.hpp"

namespace nightfix {
namespace {

bool names_tolerance(Node node) { return spelled("tolerance_name", node.text()); }

bool only_leaves(Node block) {
  const Node first = block.child(0);
  return is_skip_statement(first) || first.is("continue_statement") ||
         (first.is("return_statement") && !first.child(0));
}

/// `atol = 1`, `options = {"atol": 1}`, `options.update(atol=1)`, or an `if` around nothing else.
bool only_sets_tolerance(Node statement) {
  if (statement.is("if_statement")) {
    return std::ranges::all_of(statement.find_all("block"),
                               [](Node block) { return std::ranges::all_of(block.children(), only_sets_tolerance); });
  }
  const Node action = statement.child(0);
  const auto is_container = [](Node call) { return has(Strings{"dict", "tol", "update"}, last_name(call)); };
  return statement.is("expression_statement") &&
         (names_tolerance(action.field("left")) ||
          (names_tolerance(action) && std::ranges::all_of(action.find_all("call"), is_container)));
}

/// What the statements do, but for their tolerances.
Strings deeds_of(Node block) {
  Strings deeds;
  for (const Node statement : block.children()) {
    const Node call = statement.child(0);
    if (statement.is("pass_statement") || only_sets_tolerance(statement)) {
      continue;
    }
    if (!statement.is("expression_statement") || !call.is("call")) {
      deeds.push_back(statement.str());
      continue;
    }
    deeds.push_back(call.field("function").str());
    for (const Node value : arguments_of(call)) {
      if (!names_tolerance(value.field("name"))) {
        deeds.push_back(value.str());
      }
    }
  }
  return deeds;
}

/// Whether an expression is, or chooses, the value of a tolerance.
bool gives_tolerance(Node expression) {
  const Node statement = statement_of(expression);
  for (Node holder = expression.parent(); holder != statement; holder = holder.parent()) {
    if (holder.is("keyword_argument") || holder.is("pair")) {
      return names_tolerance(holder.child(0));
    }
  }
  return !statement.is("if_statement") && only_sets_tolerance(statement);
}

}  // namespace

CudaBranch branch_under(Node condition, bool holds_on_cuda) {
  const Node user = condition.parent();
  if (!user.is("if_statement") && !user.is("elif_clause")) {
    return gives_tolerance(condition) ? CudaBranch::loosens : CudaBranch::other;
  }
  const std::vector<Node> alternatives = (user.is("elif_clause") ? user.parent() : user).fields("alternative");
  const Node other = alternatives.empty() ? Node() : alternatives.back().field("body");
  const Node on_cuda = holds_on_cuda ? user.field("consequence") : other;
  const Node elsewhere = holds_on_cuda ? other : user.field("consequence");
  if (on_cuda && only_leaves(on_cuda)) {
    return is_skip_statement(on_cuda.child(0)) ? CudaBranch::skips : CudaBranch::drops_checks;
  }
  if (contains(elsewhere.text(), "assert") && !contains(on_cuda.text(), "assert")) {
    return CudaBranch::drops_checks;
  }
  return (names_tolerance(on_cuda) || names_tolerance(elsewhere)) && deeds_of(on_cuda) == deeds_of(elsewhere)
             ? CudaBranch::loosens
             : CudaBranch::other;
}

}  // namespace nightfix
