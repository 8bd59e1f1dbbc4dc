#pragma once

#include <string>
#include <string_view>

namespace nightfix {

/// What a generated test name shows without its source.
struct NameParts {
  std::string stem;    ///< Without parameters in brackets, device, dtype and a trailing number.
  std::string op;      ///< With underscores for dots; empty unless the test is a known one over OpInfos.
  std::string device;  ///< Empty if the name has none.
};

NameParts split_test_name(std::string_view name);

}  // namespace nightfix
