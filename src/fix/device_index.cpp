// A device test gets "xpu:0" as its device. Compares the type where a test compares that with "xpu".

#include "fix/offer.hpp"
#include "fix/recipes.hpp"

namespace nightfix {
namespace {

/// The pairs of things that the def compares for equality.
std::vector<std::pair<Node, Node>> comparisons_in(Node function) {
  std::vector<std::pair<Node, Node>> pairs;
  for (const Node comparison : function.find_all("comparison_operator")) {
    if (has(Strings{"==", "!=", "in"}, comparison.field("operators").text())) {
      pairs.emplace_back(comparison.child(0), comparison.child(1));
    }
  }
  for (const Node call : calls_to(function, "assertEqual")) {
    pairs.emplace_back(argument(call, 0), argument(call, 1));
  }
  return pairs;
}

bool is_device_type(Node expression, const std::string& device) {
  return expression.text().ends_with("device.type") || expression.text().ends_with("device_type") ||
         has(strings_in(expression), device);
}

std::optional<Mend> compare_types(SourceTree& tree, const Case& failure) {
  if (!failure.site || failure.device == "cpu" || !instantiation_of(tree, failure.test)) {
    return std::nullopt;
  }
  const Node function = failure.site->function;
  const std::vector<Node> assignments = function.find_all("assignment");
  if (!has(parameters_of(function), "device") ||
      std::ranges::any_of(assignments, [](Node assignment) { return assignment.field("left").text() == "device"; })) {
    return std::nullopt;
  }
  Mend mend{.summary = fmt::format("Compare device types in {}", failure.site->def_name),
            .action = fmt::format("In `{}`, compare `torch.device(device).type` where `device` met a bare type.",
                                  failure.site->def_name)};
  for (const auto& [left, right] : comparisons_in(function)) {
    // `"xpu" in device` is right as it is.
    const bool is_substring_test = left.next_token().is("in");
    for (const auto& [side, other] : {std::pair(left, right), std::pair(right, left)}) {
      const bool is_whole_device = side.text() == "device" || side.text() == "str(device)";
      if (is_whole_device && is_device_type(other, failure.device) && !(is_substring_test && side == right)) {
        mend.rewrite.replace(side, "torch.device(device).type");
        mend.rewrite.import(function.file(), {"torch"});
      }
    }
  }
  return mend;
}

}  // namespace

std::vector<Candidate> device_index(const Problem& problem) {
  return offer(problem,
               {.recipe = "device-index",
                .category = Category::new_test,
                .summary = "Compare device types in",
                .motivation = "These tests compare a device type with `device`, which carries an index."},
               mends_for(problem, cases_matching(problem, "failed_check"),
                         [&](const Case& failure) { return compare_types(problem.tree, failure); }));
}

}  // namespace nightfix
