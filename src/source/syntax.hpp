#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nightfix {

enum class Language { python, cpp };

/// Python for .py and .pyi, else C++.
Language language_of(std::string_view path);

class SourceFile;

/// A place in a SourceFile's syntax tree, or none. Kinds and fields are the tree-sitter grammar's.
/// Every query on a missing node gives a missing or empty answer, so queries can be chained.
class Node {
 public:
  Node() = default;

  explicit operator bool() const { return file_ != nullptr; }
  bool operator==(const Node&) const = default;

  /// Not for a missing node.
  const SourceFile& file() const { return *file_; }
  std::string_view kind() const;
  bool is(std::string_view wanted) const { return kind() == wanted; }
  std::string_view text() const;
  std::string str() const { return std::string(text()); }
  std::size_t begin() const;
  std::size_t end() const;
  int first_line() const;
  int last_line() const;
  bool contains(Node other) const;

  Node parent() const;
  /// The nearest enclosing node of that kind.
  Node ancestor(std::string_view wanted) const;
  Node field(std::string_view name) const;
  std::vector<Node> fields(std::string_view name) const;
  /// Without punctuation, keywords and comments.
  std::vector<Node> children() const;
  Node child(std::size_t position) const;
  /// The next sibling that is no comment. It may be punctuation.
  Node next_token() const;
  /// All nodes of that kind from this one down, in source order.
  std::vector<Node> find_all(std::string_view wanted) const;

 private:
  friend class SourceFile;
  Node(const SourceFile* file, std::uint32_t index) : file_(file), index_(index) {}

  template <typename Predicate>
  std::vector<Node> children_where(Predicate predicate) const;

  const SourceFile* file_ = nullptr;
  std::uint32_t index_ = 0;
};

/// A file's bytes and their syntax tree. Its nodes point into it, so it does not move.
class SourceFile {
 public:
  SourceFile(std::string path, std::string bytes);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  Node root() const { return {this, 0}; }
  bool has_syntax_error() const { return has_syntax_error_; }
  /// "\r\n" if the first line ends so, else "\n".
  std::string_view newline() const;

  int line_of(std::size_t offset) const;
  /// Where the line that holds `offset` starts, and where the next one does.
  std::size_t line_start(std::size_t offset) const;
  std::size_t next_line_start(std::size_t offset) const;
  /// The blanks that open the line that holds `offset`.
  std::string indent_at(std::size_t offset) const;
  /// The smallest node that holds `offset`.
  Node node_at(std::size_t offset) const;

 private:
  friend class Node;
  /// Stored in source order, so that a node's descendants are those before its `after`.
  struct Entry {
    std::string_view kind;
    const char* field;
    std::uint32_t begin, end, parent, after;
    bool is_named;
  };

  std::string path_;
  std::string text_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> line_starts_;
  bool has_syntax_error_ = false;
};

}  // namespace nightfix
