#pragma once

#include <string>
#include <vector>

#include "diagnose/parity.hpp"
#include "report/report.hpp"
#include "util/names.hpp"

namespace nightfix {

enum class Category {
  new_test,
  backend_bug,
  tolerance,
  stale_skip,
  upstream_regression,
  infrastructure,
  flaky,
  lint,
  undecided
};
constexpr auto names_of(Category /*unused*/) {
  return std::array{"new-test",       "backend-bug", "tolerance", "stale-skip", "upstream-regression",
                    "infrastructure", "flaky",       "lint",      "undecided"};
}

struct Suspect {
  std::string commit;
  std::string subject;
  bool is_nested = false;
  double score = 0;
  Strings reasons{};
};

/// Failures that have one cause.
struct Group {
  std::vector<FailedTest> failures;
  std::string title{};  ///< The cause in one line.
  Category category = Category::undecided;
  Strings reasons{};
  std::string remedy{};                  ///< For infrastructure.
  std::vector<Suspect> suspects{};       ///< Likeliest first.
  std::string culprit{};                 ///< Only once a search has proved it.
  std::vector<OperatorParity> parity{};  ///< For a numeric mismatch, once there is a build.
};

}  // namespace nightfix
