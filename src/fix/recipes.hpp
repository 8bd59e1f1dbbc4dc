#pragma once

#include "fix/candidate.hpp"

namespace nightfix {

// Each is defined in the file of its name. docs/recipes.md says what they do.

std::vector<Candidate> stale_marker(const Problem& problem);
std::vector<Candidate> inherited_xfail(const Problem& problem);
std::vector<Candidate> cuda_tolerance(const Problem& problem);
std::vector<Candidate> port_upstream(const Problem& problem);
std::vector<Candidate> moved_name(const Problem& problem);
std::vector<Candidate> missing_import(const Problem& problem);
std::vector<Candidate> allow_xpu(const Problem& problem);
std::vector<Candidate> device_generic(const Problem& problem);
std::vector<Candidate> device_index(const Problem& problem);
std::vector<Candidate> cuda_guard(const Problem& problem);
std::vector<Candidate> new_expectation(const Problem& problem);
std::vector<Candidate> unsupported_skip(const Problem& problem);
std::vector<Candidate> nan_min_max(const Problem& problem);
std::vector<Candidate> dispatch_dtype(const Problem& problem);
std::vector<Candidate> cpu_fallback(const Problem& problem);
std::vector<Candidate> smallest_tolerance(const Problem& problem);

}  // namespace nightfix
