#pragma once

#include "fix/case.hpp"

namespace nightfix {

// The values of a def's @parametrize decorators, read back from the names of its tests.

/// Conditions on decorateIf's `params` that hold for the test's operator and values alone. Nothing if its name has a
/// part that the source does not explain.
std::optional<Strings> parameter_conditions(const TestSite& site);
/// The test's name, and the names that it has with each other combination of values that the source shows.
Strings names_with_any_parameters(const Case& test);

}  // namespace nightfix
