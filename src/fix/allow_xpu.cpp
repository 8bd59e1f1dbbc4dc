// Instantiates for XPU a class whose XPU tests are reported missing.

#include "fix/idiom.hpp"
#include "fix/offer.hpp"
#include "fix/recipes.hpp"

namespace nightfix {
namespace {

std::optional<Mend> instantiate_for_xpu(SourceTree& tree, const Case& failure) {
  const Node call = instantiation_of(tree, failure.test);
  const bool is_real = failure.site || failure.test.name.empty();
  // A class that is limited to other devices was left out on purpose.
  if (!call || !is_real || !failure.test.class_name.ends_with("XPU") || argument(call, kKeywordOnly, "allow_xpu") ||
      !has(devices_run_on(tree, failure.test), "xpu")) {
    return std::nullopt;
  }
  const std::string name = last_name(argument(call, 0));
  Mend mend{.summary = fmt::format("Instantiate {} for XPU", name),
            .action = fmt::format("Pass `allow_xpu=True` where `{}` is instantiated.", name)};
  set_keyword(mend.rewrite, call, "allow_xpu", "True");
  return mend;
}

}  // namespace

std::vector<Candidate> allow_xpu(const Problem& problem) {
  const auto is_missing = [](std::string_view error) { return error.empty() || spelled("missing_class", error); };
  return offer(problem,
               {.recipe = "allow-xpu",
                .category = Category::infrastructure,
                .summary = "Instantiate the XPU tests of",
                .motivation = "These tests do not exist, since PyTorch makes a class's XPU tests only when asked to."},
               mends_for(problem, cases_where(problem, is_missing),
                         [&](const Case& failure) { return instantiate_for_xpu(problem.tree, failure); }));
}

}  // namespace nightfix
