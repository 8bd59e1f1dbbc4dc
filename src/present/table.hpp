#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "util/text.hpp"

namespace nightfix {

enum class Tone { plain, good, warning, bad, dim, strong };

/// The text with its control characters made harmless, and coloured if a person watches standard output.
/// NO_COLOR, CI, TERM=dumb and pipes all give plain text.
std::string paint(std::string_view text, Tone tone);

/// The columns of the terminal on standard output. Zero, for no limit, in a pipe and in CI.
std::size_t output_width();

/// The text broken between words into lines of at most `width` columns. A longer word loses its start.
Strings wrapped(std::string_view text, std::size_t width);

struct Cell {
  Cell(std::string words, Tone shade = Tone::plain) : text(std::move(words)), tone(shade) {}
  Cell(const char* words, Tone shade = Tone::plain) : text(words), tone(shade) {}

  std::string text;
  Tone tone;
};

/// Aligned columns. In a terminal the widest columns wrap until the table fits; elsewhere a row is one line.
class Table {
 public:
  /// With no headings there is no heading row. A column with nothing below its heading is left out.
  explicit Table(Strings headings = {}) : headings_(std::move(headings)) {}

  void add(std::vector<Cell> row);
  /// Empty if no row was added.
  std::string text(std::size_t width = output_width()) const;

 private:
  std::vector<std::size_t> column_widths(std::size_t width) const;

  Strings headings_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace nightfix
