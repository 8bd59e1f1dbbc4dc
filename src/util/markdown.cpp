#include "util/markdown.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "util/progress.hpp"
#include "util/text.hpp"

namespace nightfix {
namespace {

std::string backticks_around(std::string_view text, std::size_t fewest) {
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    fewest = std::max(fewest, run + 1);
  }
  std::string backticks(fewest, '`');
  return backticks;
}

std::string on_one_line(std::string_view text) { return replace_all(printable(trim(text)), "\n", " "); }

}  // namespace

std::string markdown_text(std::string_view text) {
  // A phrase in backticks stays code. Mentions and addresses become code, as GitHub links them even when escaped.
  static const RE2 next_word(R"(\s*(?:`([^`]+)`([.,:;]?)(?:\s|$)|(\S+)))", RE2::Latin1);
  const std::string line = on_one_line(text);
  re2::StringPiece rest(line);
  Strings words;
  for (std::string code, stop, word; RE2::Consume(&rest, next_word, &code, &stop, &word); words.push_back(word)) {
    if (word.empty() || contains(word, "@") || contains(word, "://") || contains(word, "www.")) {
      word = code_span(code + word) + stop;
      continue;
    }
    for (const char* mark : {"\\", "`", "*", "_", "[", "]", "<", ">", "&", "|", "#", "~", "$"}) {
      word = replace_all(word, mark, fmt::format("\\{}", mark));
    }
  }
  return join(words, " ");
}

std::string code_span(std::string_view text) {
  const std::string line = on_one_line(text);
  return line.empty() ? ""
                      : fmt::format("{0}{1}{2}{1}{0}", backticks_around(line, 1), contains(line, "`") ? " " : "", line);
}

std::string code_block(std::string_view text, std::string_view language) {
  return fmt::format("{0}{1}\n{2}\n{0}\n", backticks_around(text, 3), language, printable(join(lines_of(text), "\n")));
}

}  // namespace nightfix
