#include "fix/recipes.hpp"

namespace nightfix {

std::vector<Candidate> propose(const Problem& problem) {
  if (!problem.skip_reason.empty()) {
    return unsupported_skip(problem);
  }
  // The surest come first.
  static constexpr std::array kRecipes{
      stale_marker, inherited_xfail, cuda_tolerance, device_generic, unsupported_skip, smallest_tolerance,
  };
  std::vector<Candidate> candidates;
  for (const auto recipe : kRecipes) {
    std::ranges::move(recipe(problem), std::back_inserter(candidates));
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::kind);
  return candidates;
}

}  // namespace nightfix
