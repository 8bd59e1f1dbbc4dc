#include "source/edit.hpp"

#include <fmt/format.h>

namespace nightfix {

std::string apply_edits(const SourceFile& file, std::vector<Edit> edits) {
  // At one place an insertion goes first, and then the widest replacement.
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) {
    return std::tuple(edit.begin, edit.end != edit.begin, std::string::npos - edit.end);
  });
  std::string result;
  std::size_t copied = 0;
  bool is_in_deletion = false;
  for (const Edit& edit : edits) {
    const bool adds_lines = edit.begin == edit.end && edit.text.ends_with('\n');
    if (edit.begin >= copied || (adds_lines && is_in_deletion)) {
      is_in_deletion = edit.text.empty() || edit.begin < copied;
      result.append(file.text(), copied, std::max(edit.begin, copied) - copied);
      result += replace_all(replace_all(edit.text, "\r\n", "\n"), "\n", file.newline());
    }
    copied = std::max(copied, edit.end);
  }
  return result.append(file.text(), copied);
}

bool has_own_lines(Node node) {
  const SourceFile& file = node.file();
  const std::size_t end = node.next_token().is(",") ? node.next_token().end() : node.end();
  const std::string_view rest = trim(std::string_view(file.text()).substr(end, file.next_line_start(end - 1) - end));
  return file.line_start(node.begin()) + file.indent_at(node.begin()).size() == node.begin() &&
         (rest.empty() || rest.starts_with('#') || rest.starts_with("//"));
}

std::vector<Edit> insertion_edits(Node neighbour, Side side, const std::string& text) {
  const SourceFile& file = neighbour.file();
  const std::string indent = file.indent_at(neighbour.begin());
  const std::string placed = indented(text, indent);
  const bool starts_line = file.line_start(neighbour.begin()) + indent.size() == neighbour.begin();
  if (side == Side::before && starts_line) {
    const std::size_t at = file.line_start(neighbour.begin());
    return {{at, at, indent + placed + ",\n"}};
  }
  if (side == Side::before) {
    return {{neighbour.begin(), neighbour.begin(), placed + ", "}};
  }
  if (!has_own_lines(neighbour)) {
    return {{neighbour.end(), neighbour.end(), (starts_line ? ",\n" + indent : ", ") + placed}};
  }
  const Node comma = neighbour.next_token().is(",") ? neighbour.next_token() : Node();
  const std::size_t at = file.next_line_start((comma ? comma : neighbour).end() - 1);
  std::vector<Edit> edits{{at, at, indent + placed + ",\n"}};
  if (!comma) {
    edits.push_back({neighbour.end(), neighbour.end(), ","});
  }
  return edits;
}

std::string indented(std::string_view text, const std::string& indent) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    result += text[at];
    if (text[at] == '\n' && at + 1 < text.size() && text[at + 1] != '\n' && text[at + 1] != '\r') {
      result += indent;
    }
  }
  return result;
}

std::string bracketed(const std::string& opening, const Strings& items, std::size_t column) {
  constexpr std::size_t kLineLength = 88;
  const std::string step = "    ";
  const char closing = opening.ends_with('(') ? ')' : opening.ends_with('[') ? ']' : '}';
  const std::string flat = join(items, ", ");
  const bool is_flat = !contains(flat, "\n");
  if (is_flat && column + opening.size() + flat.size() + 2 <= kLineLength) {
    return opening + flat + closing;
  }
  const bool is_call = opening.size() > 1 && !opening.ends_with(" (");
  const bool fits = is_call && is_flat && column + step.size() + flat.size() <= kLineLength;
  return fmt::format("{}\n{}{}\n{}", opening, step, fits ? flat : indented(join(items, ",\n"), step) + ",", closing);
}

std::string python_string(std::string_view text, char quote) {
  if (quote == '"' && contains(text, "\"") && !contains(text, "'")) {
    quote = '\'';
  }
  std::string result(1, quote);
  for (const char letter : text) {
    if (letter == quote || letter == '\\') {
      result += '\\';
    }
    result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return result + quote;
}

char quote_in(Node node) {
  const std::vector<Node> starts = node.find_all("string_start");
  return starts.empty() ? '"' : starts.back().text().back();
}

}  // namespace nightfix
