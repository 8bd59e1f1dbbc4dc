#include "report/html_text.hpp"

#include <gumbo.h>

#include <memory>
#include <memory_resource>
#include <span>

#include "report/limits.hpp"
#include "report/text_pattern.hpp"
#include "util/text.hpp"

namespace nightfix {
namespace {

void refuse_deep_html() {
  report_limits::refuse("HTML is nested more than " + std::to_string(report_limits::kMarkupDepth) + " deep");
}

/// Gumbo's time grows with the square of the depth, and of a tag's attributes, so both are checked before it runs.
void check_depth(std::string_view html) {
  static const TextPattern kTag(R"(<(/?)([A-Za-z][\w:]*)[^<>]*?(/?)>)");
  static const TextPattern kNeedsNoEnd(R"((?i)^(?:br|hr|img|meta|link|col|input|wbr|p|li|dt|dd|tr|td|th|option)$)");
  Strings open;
  while (const auto tag = kTag.consume(html)) {
    if (static_cast<std::size_t>(std::count((*tag)[0].begin(), (*tag)[0].end(), ' ')) > report_limits::kWordsInTag) {
      report_limits::refuse("an HTML tag has more than " + std::to_string(report_limits::kWordsInTag) + " words");
    }
    const std::string name = lower((*tag)[2]);
    if (!(*tag)[1].empty()) {
      const auto match = std::find(open.rbegin(), open.rend(), name);
      open.erase(match == open.rend() ? open.end() : std::prev(match.base()), open.end());
    } else if (!kNeedsNoEnd.found_in(name)) {
      open.push_back(name);
    }
    if (open.size() > report_limits::kMarkupDepth) {
      refuse_deep_html();
    }
  }
}

std::span<GumboNode* const> children_of(const GumboElement& element) {
  return {reinterpret_cast<GumboNode* const*>(element.children.data), element.children.length};
}

std::string_view attribute_of(const GumboElement& element, const char* name) {
  const GumboAttribute* found = gumbo_get_attribute(&element.attributes, name);
  return found == nullptr ? "" : found->value;
}

/// Mails use tables for layout too. Their cells hold other tables or whole logs.
bool holds_blocks(const GumboElement& element, std::size_t depth) {
  const auto children = children_of(element);
  return std::any_of(children.begin(), children.end(), [&](const GumboNode* child) {
    return child->type == GUMBO_NODE_ELEMENT && depth < 8 &&
           (has(std::array{GUMBO_TAG_TABLE, GUMBO_TAG_UL, GUMBO_TAG_OL}, child->v.element.tag) ||
            holds_blocks(child->v.element, depth + 1));
  });
}

class HtmlWriter {
 public:
  struct Place {
    std::size_t depth = 0;
    bool in_row = false;
    bool in_pre = false;
    bool is_struck = false;
  };

  void write(const GumboNode& node, Place place) {
    if (++place.depth > 2 * report_limits::kMarkupDepth) {
      refuse_deep_html();
    }
    if (node.type == GUMBO_NODE_ELEMENT) {
      write_element(node.v.element, place);
    } else if (node.type == GUMBO_NODE_TEXT || node.type == GUMBO_NODE_WHITESPACE || node.type == GUMBO_NODE_CDATA) {
      write_words(node.v.text.text, place);
    }
  }

  std::string text;

 private:
  void write_words(std::string_view words, const Place& place) {
    static const TextPattern kSpaces(R"(\s+)");
    std::string plain = place.in_pre && !place.in_row ? std::string(words) : kSpaces.replaced(words, " ");
    if (!place.in_pre && plain.starts_with(' ') && (text.empty() || text.back() == '\n' || text.back() == ' ')) {
      plain.erase(0, 1);
    }
    plain = place.in_row ? replace_all(plain, "|", "\\|") : plain;
    text += place.is_struck && !trim(plain).empty() ? "<s>" + plain + "</s>" : plain;
  }

  void break_line(const Place& place) {
    if (place.in_row) {
      text += ' ';
    } else if (!text.empty() && text.back() != '\n') {
      text += '\n';
    }
  }

  void write_row(const GumboElement& row, Place place) {
    const auto cells = children_of(row);
    const auto count =
        std::count_if(cells.begin(), cells.end(), [](auto* cell) { return cell->type == GUMBO_NODE_ELEMENT; });
    break_line(place);
    const bool is_data = !place.in_row && count > 1 && !holds_blocks(row, 0);
    const Place outer = place;
    place.in_row = place.in_row || is_data;
    std::size_t column = 0;
    for (const GumboNode* cell : cells) {
      if (is_data && cell->type == GUMBO_NODE_ELEMENT) {
        repeat_spanning_cells(column);
        const std::size_t start = text.append("| ").size();
        write(*cell, place);
        spans_.resize(std::max(spans_.size(), column + 1));
        spans_[column++] = {number_in(attribute_of(cell->v.element, "rowspan")), text.substr(start, 200)};
      } else {
        write(*cell, place);
        break_line(place);
      }
    }
    text += is_data ? " |" : "";
    break_line(outer);
  }

  /// A file's cell often spans the rows of all its tests.
  void repeat_spanning_cells(std::size_t& column) {
    for (; column < spans_.size() && spans_[column].first > 1 && column < 16; ++column) {
      --spans_[column].first;
      text += "| " + spans_[column].second + " ";
    }
  }

  void write_element(const GumboElement& element, Place place) {
    const GumboTag tag = element.tag;
    if (has(std::array{GUMBO_TAG_STYLE, GUMBO_TAG_SCRIPT, GUMBO_TAG_TEMPLATE}, tag)) {
      return;
    }
    place.is_struck = place.is_struck || has(std::array{GUMBO_TAG_S, GUMBO_TAG_DEL, GUMBO_TAG_STRIKE}, tag) ||
                      contains(attribute_of(element, "style"), "line-through");
    place.in_pre = place.in_pre || tag == GUMBO_TAG_PRE;
    if (tag == GUMBO_TAG_TR) {
      write_row(element, place);
      return;
    }
    const bool is_heading = has(std::array{GUMBO_TAG_H1, GUMBO_TAG_H2, GUMBO_TAG_H3, GUMBO_TAG_H4, GUMBO_TAG_H5,
                                           GUMBO_TAG_SUMMARY, GUMBO_TAG_CAPTION},
                                tag);
    const bool is_block = is_heading || has(std::array{GUMBO_TAG_P, GUMBO_TAG_DIV, GUMBO_TAG_LI, GUMBO_TAG_PRE,
                                                       GUMBO_TAG_TABLE, GUMBO_TAG_UL, GUMBO_TAG_OL, GUMBO_TAG_TITLE,
                                                       GUMBO_TAG_DT, GUMBO_TAG_DD, GUMBO_TAG_HR, GUMBO_TAG_BLOCKQUOTE},
                                            tag);
    if (is_block) {
      break_line(place);
    }
    if (!place.in_row) {
      text += is_heading ? "# " : "";
      text += tag == GUMBO_TAG_LI ? "- " : "";
    }
    if (tag == GUMBO_TAG_BR) {
      text += place.in_row ? ' ' : '\n';
    }
    if (tag == GUMBO_TAG_INPUT && gumbo_get_attribute(&element.attributes, "checked") != nullptr) {
      text += "[x] ";
    }
    for (const GumboNode* child : children_of(element)) {
      write(*child, place);
    }
    if (const std::string_view address = attribute_of(element, "href"); address.starts_with("http")) {
      text.append(" ").append(address).append(" ");
    }
    if (is_block) {
      break_line(place);
    }
    if (tag == GUMBO_TAG_TABLE && !place.in_row) {
      text += '\n';
      spans_.clear();
    }
  }

  std::vector<std::pair<std::size_t, std::string>> spans_;
};

}  // namespace

std::string text_of_html(std::string_view html) {
  if (html.size() > report_limits::kHtmlBytes) {
    report_limits::refuse("an HTML page is larger than " + report_limits::in_mib(report_limits::kHtmlBytes));
  }
  check_depth(html);
  // An arena frees the tree without recursion, and counts what a small page can make Gumbo allocate.
  struct Arena {
    std::pmr::monotonic_buffer_resource memory;
    std::size_t bytes = 0;
  } arena;
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  options.userdata = &arena;
  options.deallocator = [](void* /*context*/, void* /*memory*/) {};
  options.allocator = [](void* context, std::size_t size) {
    Arena& own = *static_cast<Arena*>(context);
    if ((own.bytes += size) > report_limits::kHtmlTreeBytes) {
      report_limits::refuse("an HTML page needs more than " + report_limits::in_mib(report_limits::kHtmlTreeBytes) +
                            " of memory");
    }
    return own.memory.allocate(std::max<std::size_t>(size, 1), alignof(void*));
  };
  HtmlWriter writer;
  writer.write(*gumbo_parse_with_options(&options, html.data(), html.size())->root, {});
  return std::move(writer.text);
}

}  // namespace nightfix
