#pragma once

#include <string>

#include "report/test_id.hpp"

namespace nightfix {

/// What a test is about, as far as its name shows.
struct NameParts {
  std::string stem;  ///< Without parameters in brackets, device, dtype and a trailing number.
  std::string op{};  ///< With underscores for dots; empty unless the test is a known one over OpInfos.
};

NameParts split_test_name(const TestId& test);

}  // namespace nightfix
