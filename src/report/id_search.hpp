#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "report/test_id.hpp"

namespace nightfix {

struct FoundTest {
  TestId test;
  std::size_t begin = 0;  ///< Of the words that spell it.
  std::size_t end = 0;
};

/// The test that the text starts with, if it is one word or unittest's `name (module.Class)`.
std::optional<FoundTest> test_at_start(std::string_view text);
/// A line of a torch-xpu-ops list: `category,module.Class,name`.
std::optional<FoundTest> case_line_test(std::string_view text);
/// Every test in a line. A file, a class and names that stand apart, in any order, are put together.
std::vector<FoundTest> find_tests(std::string_view text);

}  // namespace nightfix
