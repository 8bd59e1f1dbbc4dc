#include "source/syntax.hpp"

#include <tree_sitter/api.h>

#include <algorithm>
#include <memory>

extern "C" const TSLanguage* tree_sitter_python();
extern "C" const TSLanguage* tree_sitter_cpp();

namespace nightfix {

Language language_of(std::string_view path) {
  return path.ends_with(".py") || path.ends_with(".pyi") ? Language::python : Language::cpp;
}

SourceFile::SourceFile(std::string path, std::string bytes) : path_(std::move(path)), text_(std::move(bytes)) {
  line_starts_.push_back(0);
  for (auto at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
    line_starts_.push_back(at + 1);
  }

  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(),
                         language_of(path_) == Language::python ? tree_sitter_python() : tree_sitter_cpp());
  const std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree(
      ts_parser_parse_string(parser.get(), nullptr, text_.data(), static_cast<std::uint32_t>(text_.size())),
      ts_tree_delete);
  has_syntax_error_ = ts_node_has_error(ts_tree_root_node(tree.get()));

  // Copied out, since tree-sitter finds a parent or a sibling by searching from the root.
  TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree.get()));
  std::uint32_t parent = 0;
  for (bool more = true; more;) {
    const TSNode node = ts_tree_cursor_current_node(&cursor);
    const auto index = static_cast<std::uint32_t>(entries_.size());
    entries_.push_back({ts_node_type(node), ts_tree_cursor_current_field_name(&cursor), ts_node_start_byte(node),
                        ts_node_end_byte(node), parent, index + 1, ts_node_is_named(node) && !ts_node_is_extra(node)});
    if (ts_tree_cursor_goto_first_child(&cursor)) {
      parent = index;
      continue;
    }
    while (more && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      more = ts_tree_cursor_goto_parent(&cursor);
      entries_[parent].after = static_cast<std::uint32_t>(entries_.size());
      parent = entries_[parent].parent;
    }
  }
  ts_tree_cursor_delete(&cursor);
}

std::string_view SourceFile::newline() const {
  return std::string_view(text_).substr(0, next_line_start(0)).ends_with("\r\n") ? "\r\n" : "\n";
}

int SourceFile::line_of(std::size_t offset) const {
  return static_cast<int>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

std::size_t SourceFile::line_start(std::size_t offset) const {
  const std::size_t start = line_starts_[line_of(offset) - 1];
  return start == 0 && text_.starts_with("\xEF\xBB\xBF") ? 3 : start;
}

std::size_t SourceFile::next_line_start(std::size_t offset) const {
  const auto next = static_cast<std::size_t>(line_of(offset));
  return next < line_starts_.size() ? line_starts_[next] : text_.size();
}

std::string SourceFile::indent_at(std::size_t offset) const {
  const std::size_t start = line_start(offset);
  return text_.substr(start, text_.find_first_not_of(" \t", start) - start);
}

Node SourceFile::node_at(std::size_t offset) const {
  const auto past = std::ranges::upper_bound(entries_, offset, {}, &Entry::begin);
  auto index = static_cast<std::uint32_t>(std::max<std::ptrdiff_t>(past - entries_.begin() - 1, 0));
  while (index != 0 && entries_[index].end <= offset) {
    index = entries_[index].parent;
  }
  return {this, index};
}

std::string_view Node::kind() const { return file_ ? file_->entries_[index_].kind : std::string_view(); }
std::size_t Node::begin() const { return file_ ? file_->entries_[index_].begin : 0; }
std::size_t Node::end() const { return file_ ? file_->entries_[index_].end : 0; }
int Node::first_line() const { return file_ ? file_->line_of(begin()) : 0; }
int Node::last_line() const { return file_ ? file_->line_of(std::max(begin() + 1, end()) - 1) : 0; }

std::string_view Node::text() const {
  return file_ ? std::string_view(file_->text_).substr(begin(), end() - begin()) : std::string_view();
}

bool Node::contains(Node other) const {
  return file_ && file_ == other.file_ && index_ <= other.index_ && other.index_ < file_->entries_[index_].after;
}

Node Node::parent() const { return index_ == 0 ? Node() : Node(file_, file_->entries_[index_].parent); }

Node Node::ancestor(std::string_view wanted) const {
  Node node = parent();
  while (node && !node.is(wanted)) {
    node = node.parent();
  }
  return node;
}

template <typename Predicate>
std::vector<Node> Node::children_where(Predicate predicate) const {
  std::vector<Node> found;
  for (auto at = index_ + 1; file_ && at < file_->entries_[index_].after; at = file_->entries_[at].after) {
    if (predicate(file_->entries_[at])) {
      found.push_back({file_, at});
    }
  }
  return found;
}

std::vector<Node> Node::fields(std::string_view name) const {
  return children_where([&](const SourceFile::Entry& entry) { return entry.field && entry.field == name; });
}

Node Node::field(std::string_view name) const {
  const std::vector<Node> all = fields(name);
  return all.empty() ? Node() : all.front();
}

std::vector<Node> Node::children() const {
  return children_where([](const SourceFile::Entry& entry) { return entry.is_named; });
}

Node Node::child(std::size_t position) const {
  const std::vector<Node> all = children();
  return position < all.size() ? all[position] : Node();
}

Node Node::next_token() const {
  if (index_ == 0) {
    return {};
  }
  const Node next(file_, file_->entries_[index_].after);
  if (!parent().contains(next)) {
    return {};
  }
  return next.is("comment") ? next.next_token() : next;
}

std::vector<Node> Node::find_all(std::string_view wanted) const {
  std::vector<Node> found;
  for (auto at = index_; file_ && at < file_->entries_[index_].after; ++at) {
    if (file_->entries_[at].kind == wanted) {
      found.push_back({file_, at});
    }
  }
  return found;
}

}  // namespace nightfix
