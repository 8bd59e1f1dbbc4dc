#include "present/table.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <numeric>

#include "util/process.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kColumnGap = 2;
constexpr std::size_t kNarrowestColumn = 10;

bool person_watches() { return ::isatty(STDOUT_FILENO) == 1 && value_of(current_environment(), "CI").empty(); }

bool wants_colour() {
  const Environment environment = current_environment();
  return person_watches() && value_of(environment, "NO_COLOR").empty() && value_of(environment, "TERM") != "dumb";
}

/// fmt pads by columns on the screen, so its padding tells how many the text takes.
std::size_t columns_of(std::string_view text) {
  return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

/// The end of a test's id or a path says more than its start.
std::string ending_of(std::string_view word, std::size_t width) {
  if (columns_of(word) <= width) {
    return std::string(word);
  }
  constexpr std::size_t kMostBytesInColumn = 4;
  word.remove_prefix(word.size() - std::min(word.size(), kMostBytesInColumn * width));
  const auto inside_character = [&] { return (static_cast<unsigned char>(word.front()) & 0xC0U) == 0x80U; };
  while (!word.empty() && (inside_character() || columns_of(word) + 3 > width)) {
    word.remove_prefix(1);
  }
  return "..." + std::string(word);
}

std::string row_text(const std::vector<Cell>& row, const std::vector<std::size_t>& widths) {
  std::vector<Strings> cells;
  std::size_t height = 1;
  for (std::size_t column = 0; column < std::min(row.size(), widths.size()); ++column) {
    cells.push_back(widths[column] == 0 ? Strings() : wrapped(row[column].text, widths[column]));
    height = std::max(height, cells.back().size());
  }
  std::string text;
  for (std::size_t line = 0; line < height; ++line) {
    std::size_t owed = 0;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string part = line < cells[column].size() ? cells[column][line] : "";
      if (!part.empty()) {
        text += std::string(std::exchange(owed, 0), ' ') + paint(part, row[column].tone);
      }
      owed += widths[column] == 0 ? 0 : widths[column] - std::min(widths[column], columns_of(part)) + kColumnGap;
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string paint(std::string_view text, Tone tone) {
  static const bool coloured = wants_colour();
  constexpr std::array kCodes{0, 32, 33, 31, 2, 1};
  return coloured && tone != Tone::plain
             ? fmt::format("\033[{}m{}\033[0m", kCodes.at(static_cast<std::size_t>(tone)), printable(text))
             : printable(text);
}

std::size_t output_width() {
  winsize size{};
  return person_watches() && ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

Strings wrapped(std::string_view text, std::size_t width) {
  if (width == 0 || columns_of(text) <= width) {
    return {std::string(text)};
  }
  Strings lines;
  for (const std::string& word : split(text, ' ')) {
    if (!lines.empty() && columns_of(lines.back()) + 1 + columns_of(word) <= width) {
      lines.back() += " " + word;
    } else {
      lines.push_back(ending_of(word, width));
    }
  }
  return lines;
}

void Table::add(std::vector<Cell> row) {
  for (Cell& cell : row) {
    cell.text = replace_all(replace_all(printable(cell.text), "\n", " "), "\t", " ");
  }
  rows_.push_back(std::move(row));
}

std::vector<std::size_t> Table::column_widths(std::size_t width) const {
  std::vector<std::size_t> widths;
  for (const std::vector<Cell>& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], columns_of(row[column].text));
    }
  }
  std::size_t gaps = 0;
  for (std::size_t column = 0; column < widths.size(); ++column) {
    if (widths[column] > 0) {
      widths[column] = std::max(widths[column], column < headings_.size() ? columns_of(headings_[column]) : 0);
      gaps += kColumnGap;
    }
  }
  while (width > 0 && std::accumulate(widths.begin(), widths.end(), gaps) > width + kColumnGap &&
         std::ranges::max(widths) > kNarrowestColumn) {
    --*std::ranges::max_element(widths);
  }
  return widths;
}

std::string Table::text(std::size_t width) const {
  const std::vector<std::size_t> widths = column_widths(width);
  std::vector<Cell> heading_row;
  for (const std::string& heading : headings_) {
    heading_row.emplace_back(heading, Tone::dim);
  }
  std::string text = rows_.empty() || headings_.empty() ? "" : row_text(heading_row, widths);
  for (const std::vector<Cell>& row : rows_) {
    text += row_text(row, widths);
  }
  return text;
}

}  // namespace nightfix
