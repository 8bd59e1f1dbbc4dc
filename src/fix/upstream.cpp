#include "fix/upstream.hpp"

#include "source/marker.hpp"

namespace nightfix {
namespace {

/// One word or sign a line, so that a merge of lines is a merge of words. A form feed stands for a line's end.
std::string word_a_line(const std::string& text) {
  static const RE2 kWord(R"((\w+| +|\C))", RE2::Latin1);
  const std::string flat = replace_all(text, "\n", "\f");
  re2::StringPiece rest(flat);
  std::string result;
  for (std::string word; RE2::Consume(&rest, kWord, &word);) {
    result += word + "\n";
  }
  return result;
}

}  // namespace

const SourceFile* original_of(SourceTree& tree, const std::string& copy) {
  static const RE2 kCopy(R"((?:.*/)?test/xpu/(?:extended/)?(.*)_xpu\.py)");
  std::string stem;
  if (!is_ops_test(tree, copy) || !RE2::FullMatch(copy, kCopy, &stem)) {
    return nullptr;
  }
  if (const SourceFile* mirrored = tree.file("test/" + stem + ".py")) {
    return mirrored;
  }
  Strings namesakes = tree.paths_named(fs::path(stem).filename().string() + ".py");
  std::erase_if(namesakes, [](const std::string& path) { return !path.starts_with("test/"); });
  return namesakes.size() == 1 ? tree.file(namesakes.front()) : nullptr;
}

Node twin_def(const SourceFile& original, const TestSite& copy) {
  std::vector<Node> found = original.root().find_all("function_definition");
  std::erase_if(found, [&](Node function) { return function.field("name").text() != copy.def_name; });
  if (found.size() > 1) {
    std::erase_if(found, [&](Node function) {
      return function.ancestor("class_definition").field("name").text() != copy.class_name;
    });
  }
  return found.size() == 1 ? found.front() : Node();
}

std::optional<std::string> merge_three_way(const std::string& base, const std::string& ours,
                                           const std::string& theirs) {
  std::array sides{base, ours, theirs};
  for (std::string& side : sides) {
    side = replace_all(side, "\r\n", "\n");
  }
  if (auto merged = merge_texts(sides[0], sides[1], sides[2])) {
    return merged;
  }
  if (std::ranges::any_of(sides, [](const std::string& side) { return contains(side, "\f"); })) {
    return std::nullopt;
  }
  std::ranges::transform(sides, sides.begin(), word_a_line);
  const std::optional<std::string> words = merge_texts(sides[0], sides[1], sides[2]);
  return words ? std::optional(replace_all(replace_all(*words, "\n", ""), "\f", "\n")) : std::nullopt;
}

}  // namespace nightfix
