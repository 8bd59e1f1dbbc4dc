#include "report/report_line.hpp"

#include <algorithm>

#include "report/text_pattern.hpp"
#include "util/text.hpp"

namespace nightfix {
namespace {

bool is_plain_ascii(std::string_view text) {
  unsigned odd = 0;
  for (const char byte : text) {
    odd |= static_cast<unsigned>(byte == '\x1b') | static_cast<unsigned>(byte == '^') |
           (static_cast<unsigned char>(byte) & 0x80U);
  }
  return odd == 0;
}

/// Mail quoting: "> ", ">> " or "> > ". One space belongs to the mark, and more are indentation.
void drop_quoting(std::string_view& text) {
  while (text.starts_with('>')) {
    text.remove_prefix(text.starts_with("> ") ? 2 : 1);
  }
}

std::string_view take_timestamp(std::string_view& text) {
  // GitHub's own form is on every line of a long log, so it is cut without a regular expression.
  constexpr std::size_t kGitHubSize = std::string_view("2026-01-01T00:00:00.0000000Z").size();
  if (text.size() >= kGitHubSize && text[kGitHubSize - 1] == 'Z' && text[10] == 'T' && text[4] == '-') {
    const std::string_view stamp = text.substr(0, kGitHubSize);
    text.remove_prefix(std::min(text.size(), kGitHubSize + 1));
    return stamp;
  }
  // `gh run view --log` puts the job and the step in front.
  static const TextPattern kStamp(R"(^(?:[^\t]*\t[^\t]*\t(\d{4}-\d\d-\d\dT[\d:.]+Z)|)"
                                  R"( *\[?((?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?)"
                                  R"((?:Z| UTC| ?[+-]\d\d:?\d\d)?)\]?:?)(?: |$))");
  const auto stamp = kStamp.consume(text);
  return stamp ? first_group(*stamp) : std::string_view();
}

}  // namespace

std::string without_escapes(std::string_view raw) {
  if (is_plain_ascii(raw)) {
    return std::string(raw);
  }
  // Pasting turns the escape byte into U+FFFD, U+241B or "^[". The rest are the BOM and zero-width characters.
  static const TextPattern kInvisible(R"(\x1b\[[0-9;:?]*[A-Za-z]|(?:\xef\xbf\xbd|\xe2\x90\x9b|\^\[)\[[0-9;]*[mK]|)"
                                      R"(\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\(B|)"
                                      R"(\xef\xbb\xbf|\xe2\x80[\x8b-\x8f]|\xe2\x81\xa0|\xc2\xad)");
  static const TextPattern kOddSpace(R"(\xc2\xa0|\xe2\x80[\x82-\x8a\xaf]|\xe3\x80\x80)");
  return kOddSpace.replaced(kInvisible.replaced(raw, ""), " ");
}

std::string without_markup(std::string_view text) {
  std::string plain(text);
  if (contains(plain, "](")) {
    static const TextPattern kLink(R"(\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\((https?://[^\s)]*)\))");
    plain = kLink.replaced(plain, R"(\1 \2 )");
  }
  if (contains(plain, "<")) {
    static const TextPattern kTag(
        R"(</?(?:b|i|p|em|strong|code|pre|tt|br|li|ul|ol|sub|span|div|details|summary)\b[^<>]*>)");
    plain = kTag.replaced(plain, " ");
  }
  std::erase(plain, '`');
  return replace_all(replace_all(plain, "**", ""), "\\_", "_");
}

ReportLine ReportLine::cleaned(std::size_t number, std::string_view raw) {
  const std::string visible = without_escapes(raw);
  std::string_view text = visible;
  drop_quoting(text);
  const std::string_view timestamp = take_timestamp(text);
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return {.number = number, .text = std::string(text), .timestamp = std::string(timestamp)};
}

}  // namespace nightfix
