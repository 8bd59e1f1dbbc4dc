#include "fix/recipes.hpp"

namespace nightfix {

std::vector<Candidate> propose(const Problem& problem) {
  if (!problem.skip_reason.empty()) {
    return unsupported_skip(problem);
  }
  // The surest come first.
  static constexpr std::array kRecipes{
      stale_marker,     inherited_xfail, port_upstream, cuda_tolerance,     moved_name,      missing_import,
      allow_xpu,        device_generic,  device_index,  cuda_guard,         new_expectation, nan_min_max,
      unsupported_skip, dispatch_dtype,  cpu_fallback,  smallest_tolerance,
  };
  std::vector<Candidate> candidates;
  for (const auto recipe : kRecipes) {
    std::ranges::move(recipe(problem), std::back_inserter(candidates));
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::kind);
  return candidates;
}

}  // namespace nightfix
