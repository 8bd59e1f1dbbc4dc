#include <re2/re2.h>

#include <set>

#include "source/edit.hpp"

namespace nightfix {
namespace {

std::string_view line_at(const SourceFile& file, std::size_t offset) {
  const std::size_t start = file.line_start(offset);
  return trim(std::string_view(file.text()).substr(start, file.next_line_start(offset) - start));
}

bool is_statement_like(Node node) { return node.is("decorator") || statement_of(node) == node; }

std::vector<Node> siblings_of(Node node) {
  return node.parent().kind().starts_with("import_") ? node.parent().fields("name") : node.parent().children();
}

std::size_t end_with_comma(Node node) { return node.next_token().is(",") ? node.next_token().end() : node.end(); }

/// Where the prose directly above a line begins. Rulers and code that was commented out are nobody's.
std::size_t start_of_comment_above(const SourceFile& file, std::size_t start) {
  static const RE2 kNotProse(
      R"(#\s*([-=#*]{4}.*|["'@(].*,(\s*#.*)?|\w+\(["'].*\),(\s*#.*)?)|#!.*|# (Owner|Copyright|SPDX).*)");
  while (file.line_of(start) > 1) {
    const std::size_t above = file.line_start(start - 1);
    if (!file.node_at(above + file.indent_at(above).size()).is("comment") ||
        RE2::FullMatch(line_at(file, above), kNotProse)) {
      break;
    }
    start = above;
  }
  return start;
}

/// A comment above an entry may head a run of entries. It goes only if nothing that stays can be meant by it.
bool owns_comment(Node node, Node next_kept, const std::string& comment, std::string_view line_below) {
  static const RE2 kAboutMarker(R"(fail|skip|error|flaky|todo|fixme|bug|broken|https?://|#\d+)");
  static const RE2 kAboutMore(
      R"(\b(tests? (for|that)|checks?|verif(y|ies)|ensures?|makes? sure|rocm|cuda|mps|windows)\b)");
  if (node.kind().starts_with("import_") || node.parent().kind().starts_with("import_")) {
    return false;
  }
  if (is_statement_like(node)) {
    return contains(comment, "xpu") ||
           (RE2::PartialMatch(comment, kAboutMarker) && !RE2::PartialMatch(comment, kAboutMore));
  }
  if (!next_kept || line_below.empty() || line_below.starts_with('#')) {
    return true;
  }
  const std::string next = lower(next_kept.text());
  if (contains(lower(node.text()), "xpu") && !contains(next, "xpu")) {
    return true;
  }
  return std::ranges::any_of(node.find_all("string_content"), [&](Node content) {
    const std::string word = lower(content.text().substr(content.text().rfind('.') + 1));
    return word.size() > 3 && contains(comment, word) && !contains(next, word);
  });
}

class Remover {
 public:
  explicit Remover(const std::vector<Node>& nodes) {
    std::ranges::for_each(nodes, [&](Node node) { doom(node); });
  }

  std::vector<Edit> edits() {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {  // NOLINT(modernize-loop-convert): it grows
      remove(nodes_[index]);
    }
    return edits_;
  }

 private:
  using Place = std::pair<std::size_t, const char*>;
  static Place place_of(Node node) { return {node.begin(), node.kind().data()}; }

  void doom(Node node) {
    if (doomed_.insert(place_of(node)).second) {
      nodes_.push_back(node);
    }
  }

  void remove(Node node) {
    const Node parent = node.parent();
    if (parent.is("parenthesized_expression") || parent.is("keyword_argument") || parent.is("pair") ||
        parent.is("expression_statement") || parent.is("assignment")) {
      doom(parent);
      return;
    }
    Node previous;
    Node next;
    Node last_of_run = node;
    std::size_t kept = 0;
    for (const Node sibling : siblings_of(node)) {
      if (!doomed_.contains(place_of(sibling))) {
        ++kept;
        previous = sibling.begin() < node.begin() ? sibling : previous;
        next = !next && sibling.begin() > node.begin() ? sibling : next;
      } else if (!next && sibling.begin() > node.begin()) {
        last_of_run = sibling;
      }
    }
    if (kept == 0 && remove_all_of(parent)) {
      return;
    }
    const bool needs_comma = kept == 1 && parent.is("tuple");
    if (needs_comma && next && !next.next_token().is(",")) {
      add_once(edits_, {next.end(), next.end(), ","});
    }
    if (has_own_lines(node)) {
      remove_lines(node, next, last_of_run);
    } else {
      remove_within_line(node, previous, next, needs_comma);
    }
  }

  /// Deals with a container that would be left empty.
  bool remove_all_of(Node container) {
    const Node parent = container.parent();
    const Node call = container.is("argument_list") ? parent : parent.is("argument_list") ? parent.parent() : Node();
    const bool only_adds =
        call.parent().is("expression_statement") && has(Strings{"add", "update", "append", "extend"}, last_name(call));
    if (container.kind().starts_with("import_") || parent.is("keyword_argument")) {
      doom(container);
    } else if (only_adds || (call.parent().is("decorator") && !container.is("argument_list"))) {
      doom(call.parent());
    } else if (container.is("block") && parent.is("if_statement") && !parent.field("alternative")) {
      doom(parent);
    } else if (container.is("block")) {
      replace(container, "pass");
    } else if (container.is("set") && last_name(call) == "union" && arguments_of(call).size() == 1) {
      add_once(edits_, {call.field("function").field("object").end(), call.end()});
    } else if (container.is("set")) {
      replace(container, "set()");
    } else if (is_collection(container) || container.is("dictionary")) {
      replace(container, {container.text().front(), container.text().back()});
    } else {
      return false;
    }
    return true;
  }

  void remove_lines(Node node, Node next_kept, Node last_of_run) {
    const SourceFile& file = node.file();
    std::size_t begin = file.line_start(node.begin());
    std::size_t end = file.next_line_start(end_with_comma(node) - 1);
    const std::size_t comment = start_of_comment_above(file, begin);
    const std::string_view below = line_at(file, file.next_line_start(end_with_comma(last_of_run) - 1));
    if (owns_comment(node, next_kept, lower(file.text().substr(comment, begin - comment)), below)) {
      begin = comment;
    }
    const bool opens_its_block = node.parent().is("block") && node.parent().child(0) == node;
    if (!node.is("decorator") && (file.line_of(begin) == 1 || opens_its_block || line_at(file, begin - 1).empty())) {
      // Of the gaps on either side, the wider stays.
      std::size_t above = begin;
      while (end < file.text().size() && line_at(file, end).empty()) {
        if (file.line_of(begin) > 1 && !opens_its_block) {
          if (file.line_of(above) == 1 || !line_at(file, above - 1).empty()) {
            break;
          }
          above = file.line_start(above - 1);
        }
        end = file.next_line_start(end);
      }
    }
    edits_.push_back({begin, end});
  }

  void remove_within_line(Node node, Node previous, Node next, bool needs_comma) {
    const SourceFile& file = node.file();
    const auto has_comment = [&](std::size_t from, std::size_t to) {
      return contains(std::string_view(file.text()).substr(from, to - from), "#");
    };
    const std::size_t end = end_with_comma(node);
    if (is_statement_like(node)) {
      replace(node, "pass");
    } else if (next) {
      const std::size_t following = file.text().find_first_not_of(" \t\r\n", end);
      if (file.line_of(following) == node.last_line() || !previous) {
        edits_.push_back({node.begin(), file.text()[following] == '#' ? end : following});
      } else {
        edits_.push_back({file.text().find_last_not_of(" \t", node.begin() - 1) + 1, end});
      }

    } else if (!previous || has_comment(previous.end(), node.begin())) {
      edits_.push_back({node.begin(), end});
    } else {
      const bool keeps_comma = needs_comma || end != node.end();
      edits_.push_back({keeps_comma ? end_with_comma(previous) : previous.end(), end});
    }
  }

  void replace(Node node, const std::string& text) { add_once(edits_, {node.begin(), node.end(), text}); }

  std::vector<Node> nodes_;
  std::set<Place> doomed_;
  std::vector<Edit> edits_;
};

}  // namespace

std::vector<Edit> removal_edits(const std::vector<Node>& nodes) { return Remover(nodes).edits(); }

}  // namespace nightfix
