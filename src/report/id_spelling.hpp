#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "report/test_id.hpp"

namespace nightfix {

/// A path with forward slashes and ".py", cut so that it is relative and never climbs.
std::string test_file_path(std::string_view spelled);
/// Whether the two are spellings of one file: one ends with the other.
bool same_test_file(std::string_view left, std::string_view right);
/// From JUnit's pair: a dotted module and class, and a name. With no class path the name is a module.
TestId test_from_class_path(std::string_view class_path, std::string_view name);
/// What one word without spaces says of a test: `file::Class::name`, `module.Class.name`, or any one part.
std::optional<TestId> test_from_word(std::string_view word);

}  // namespace nightfix
