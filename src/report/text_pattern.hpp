#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace nightfix {

/// The whole match, then each group. A group that took no part is empty.
using MatchGroups = std::array<std::string_view, 8>;

/// An RE2 expression over bytes. It is compiled at first use, since a small report needs few of them.
class TextPattern {
 public:
  explicit TextPattern(std::string source);
  TextPattern(TextPattern&& other) noexcept;
  TextPattern& operator=(TextPattern&& other) noexcept;
  ~TextPattern();

  /// Empty if the expression is valid.
  std::string fault() const;
  bool found_in(std::string_view text) const;
  std::optional<MatchGroups> find(std::string_view text) const;
  /// Like find, and moves `text` past the match.
  std::optional<MatchGroups> consume(std::string_view& text) const;
  /// `rewrite` may refer to groups as \1.
  std::string replaced(std::string_view text, const char* rewrite) const;

 private:
  const re2::RE2& compiled() const;

  std::string source_;
  mutable std::unique_ptr<re2::RE2> compiled_;
};

/// The first group that is not empty, for expressions whose alternatives each capture one thing.
std::string_view first_group(const MatchGroups& groups);
/// The number that `digits` starts with, or 0.
std::size_t number_in(std::string_view digits);

}  // namespace nightfix
