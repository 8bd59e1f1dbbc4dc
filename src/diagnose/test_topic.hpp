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

/// A test's name or a def's, without the parameters and the suffixes that its variants differ in.
std::string family_name(std::string stem);
/// One path for a test file and the files that rerun its tests in another mode.
std::string family_file(const std::string& file);

/// XPU if the id or the profile says so, and otherwise the device that either names. Empty if neither does.
std::string device_of_test(const TestId& test, const std::string& profile_device);

}  // namespace nightfix
