#pragma once

#include <string>
#include <string_view>

namespace nightfix {

/// A line without what transport added: colour, quoting, a timestamp, odd spaces.
struct ReportLine {
  std::size_t number = 0;
  std::string text;       ///< Keeps its indentation.
  std::string timestamp;  ///< As the log printed it; empty in text that people wrote.
  bool is_title = false;  ///< A mail's subject, or the first line of other text.

  static ReportLine cleaned(std::size_t number, std::string_view raw);
};

/// The text without terminal escapes and with plain spaces.
std::string without_escapes(std::string_view raw);
/// The text without Markdown's and HTML's inline marks. A link becomes its words, then its address.
std::string without_markup(std::string_view text);

}  // namespace nightfix
