#pragma once

#include <string>
#include <vector>

#include "source/python.hpp"

namespace nightfix {

/// Bytes to put in the place of a range.
struct Edit {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text{};

  bool operator==(const Edit&) const = default;
};

/// The file's bytes after the edits. Line feeds in new text become the file's own line ending. An edit that lies
/// inside a range that another replaces is dropped, but for new lines among deleted ones.
std::string apply_edits(const SourceFile& file, std::vector<Edit> edits);

/// The edits that take out Python list elements, arguments, decorators, imported names or statements, each with its
/// comma and its comments, and that leave valid code behind.
std::vector<Edit> removal_edits(const std::vector<Node>& nodes);

enum class Side { before, after };

/// The edits that put a new element beside one of a list, on its own line if that one is. `text` is not indented.
std::vector<Edit> insertion_edits(Node neighbour, Side side, const std::string& text);

/// Whether only blanks precede the node on its line, and only a comma and a comment follow it.
bool has_own_lines(Node node);
/// `text` with `indent` before each line but the first.
std::string indented(std::string_view text, const std::string& indent);
/// `opening` and `items` and its closing bracket as Python's formatters lay them out at that column.
std::string bracketed(const std::string& opening, const Strings& items, std::size_t column);
/// Any text as a Python string on one line.
std::string python_string(std::string_view text, char quote = '"');
/// The quote that the last string in the node uses.
char quote_in(Node node);

}  // namespace nightfix
