#include "report/text_pattern.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>

namespace nightfix {

TextPattern::TextPattern(std::string source) : source_(std::move(source)) {}
TextPattern::TextPattern(TextPattern&&) noexcept = default;
TextPattern& TextPattern::operator=(TextPattern&&) noexcept = default;
TextPattern::~TextPattern() = default;

const RE2& TextPattern::compiled() const {
  if (!compiled_) {
    RE2::Options options(RE2::Latin1);  // Logs hold bytes that are not UTF-8, and "." must match them too.
    options.set_log_errors(false);
    compiled_ = std::make_unique<RE2>(source_, options);
  }
  return *compiled_;
}

std::string TextPattern::fault() const { return compiled().error(); }

bool TextPattern::found_in(std::string_view text) const { return RE2::PartialMatch(text, compiled()); }

std::optional<MatchGroups> TextPattern::find(std::string_view text) const {
  std::array<re2::StringPiece, MatchGroups().size()> pieces;
  const int count = std::min(compiled().NumberOfCapturingGroups() + 1, static_cast<int>(pieces.size()));
  if (!compiled().Match(text, 0, text.size(), RE2::UNANCHORED, pieces.data(), count)) {
    return std::nullopt;
  }
  MatchGroups groups;
  std::transform(pieces.begin(), pieces.end(), groups.begin(),
                 [](re2::StringPiece piece) { return std::string_view(piece.data(), piece.size()); });
  return groups;
}

std::optional<MatchGroups> TextPattern::consume(std::string_view& text) const {
  auto groups = find(text);
  if (groups && !(*groups)[0].empty()) {
    text.remove_prefix(static_cast<std::size_t>((*groups)[0].end() - text.begin()));
  }
  return groups;
}

std::string TextPattern::replaced(std::string_view text, const char* rewrite) const {
  std::string result(text);
  RE2::GlobalReplace(&result, compiled(), rewrite);
  return result;
}

std::string_view first_group(const MatchGroups& groups) {
  const auto* found = std::find_if(groups.begin() + 1, groups.end(), [](auto group) { return !group.empty(); });
  return found == groups.end() ? std::string_view() : *found;
}

std::size_t number_in(std::string_view digits) {
  std::size_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

}  // namespace nightfix
