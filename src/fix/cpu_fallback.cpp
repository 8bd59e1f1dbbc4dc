// Lists an operator that has no XPU kernel among those that torch-xpu-ops runs on the CPU.

#include "fix/offer.hpp"
#include "fix/recipes.hpp"

namespace nightfix {
namespace {

std::vector<Node> fallback_entries(SourceTree& tree) {
  for (const std::string& path : tree.paths_named("XPUFallback.cpp")) {
    for (const Node list :
         tree.file(path) ? tree.file(path)->root().find_all("initializer_list") : std::vector<Node>()) {
      if (list.parent().field("declarator").text() == "fallback_list") {
        return list.children();
      }
    }
  }
  return {};
}

/// The list is in order but for leading underscores.
std::string_view sorted_as(std::string_view literal) {
  return literal.substr(std::min(literal.find_first_not_of("\"_"), literal.size()));
}

}  // namespace

std::vector<Candidate> cpu_fallback(const Problem& problem) {
  std::map<std::string, std::vector<TestId>> by_operator;
  for (const FailedTest& failure : problem.group.failures) {
    std::string named;
    std::string dispatched;
    if (RE2::PartialMatch(failure.error, spelling_pattern("missing_operator"), &named, &dispatched)) {
      by_operator[named + dispatched].push_back(failure.test);
    }
  }
  std::vector<Mend> mends;
  const std::vector<Node> entries = by_operator.empty() ? std::vector<Node>() : fallback_entries(problem.tree);
  for (const auto& [name, tests] : by_operator) {
    const std::string literal = "\"" + name + "\"";
    if (entries.empty() || std::ranges::find(entries, literal, &Node::text) != entries.end()) {
      continue;
    }
    Mend& mend = mends.emplace_back(Mend{.summary = fmt::format("Run {} on the CPU", name),
                                         .action = fmt::format("Add `{}` to the fallback list.", name),
                                         .tests = tests});
    const auto later =
        std::ranges::find_if(entries, [&](Node entry) { return sorted_as(entry.text()) > sorted_as(literal); });
    mend.rewrite.insert(later == entries.end() ? entries.back() : *later,
                        later == entries.end() ? Side::after : Side::before, literal);
  }
  return offer(problem,
               {.recipe = "cpu-fallback",
                .kind = CandidateKind::needs_review,
                .category = Category::backend_bug,
                .summary = "Run more operators on the CPU in",
                .motivation = "These tests use an operator that has no XPU kernel.",
                .solution = "The operator then runs on the CPU, slowly. A kernel is the real fix."},
               mends);
}

}  // namespace nightfix
