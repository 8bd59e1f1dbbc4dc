#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace nightfix {

/// A test. Any part may be empty: a report may name a whole file, a whole class, or a test without its file.
struct TestId {
  std::string file{};
  std::string class_name{};
  std::string name{};

  /// From `file::Class::name`, `file::name`, `file::Class`, `file` or `Class::name`.
  static TestId parse(std::string_view text);
  /// The parts that are known, joined by `::`.
  std::string text() const;

  auto operator<=>(const TestId&) const = default;  // NOLINT(modernize-use-nullptr): a clang-tidy 14 false alarm
};

}  // namespace nightfix
