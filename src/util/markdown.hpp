#pragma once

#include <string>
#include <string_view>

namespace nightfix {

// Each of these shows any text as it is: none of it becomes a link, an image, HTML or a mention.

/// Running text on one line, in which a phrase in backticks stays code.
std::string markdown_text(std::string_view text);
/// Code on one line. Empty for empty text.
std::string code_span(std::string_view text);
/// Fenced lines, with the final newline.
std::string code_block(std::string_view text, std::string_view language = "");

}  // namespace nightfix
