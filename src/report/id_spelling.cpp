#include "report/id_spelling.hpp"

#include <cctype>

#include "report/vocabulary.hpp"
#include "util/text.hpp"

namespace nightfix {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }

bool is_class_spelling(std::string_view word) {
  const std::size_t first = word.find_first_not_of('_');
  return first != kNowhere && is_capital(word[first]);
}

bool is_test_name(std::string_view word) {
  return word == "runTest" || (word.size() > 5 && word.starts_with("test") && (word[4] == '_' || is_capital(word[4])));
}

bool is_test_class(std::string_view word) {
  return is_class_spelling(word) && contains(word, "Test") && word.find_first_of("./:\\-") == kNowhere &&
         !says("not_a_test_class", word);
}

std::string_view base_name(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

bool is_test_file(std::string_view path) {
  const std::string_view base = base_name(path);
  return base.ends_with(".py") && !base.starts_with("run_") &&
         (base.starts_with("test_") || base.ends_with("_test.py") || base.ends_with("tests.py"));
}

/// `path::Class::name`, with any part missing.
std::optional<TestId> from_colons(std::string_view word) {
  Strings parts;
  for (std::string& part : split(word, ':')) {
    if (!part.empty()) {
      parts.push_back(std::move(part));
    }
  }
  if (parts.size() < 2) {
    return parts.empty() ? std::nullopt : test_from_word(parts.front());
  }
  // "Class.name" after the file is how people join unittest's spelling to pytest's.
  if (const std::size_t dot = parts.back().find('.'); dot != kNowhere && is_class_spelling(parts.back())) {
    const std::string name = parts.back().substr(dot + 1);
    parts.back().resize(dot);
    parts.push_back(name);
  }
  TestId test;
  const std::string first = parts.front();
  if (first.ends_with(".py") || (contains(first, "/") && base_name(first).starts_with("test_"))) {
    test.file = test_file_path(first);
  } else if (is_test_name(parts.back()) && (is_class_spelling(first) || contains(first, "test_"))) {
    test = test_from_class_path(first, parts.back());
  } else {
    return std::nullopt;  // A C++ name.
  }
  parts.erase(parts.begin());
  if (!is_class_spelling(parts.back()) || parts.size() > 1) {
    test.name = parts.back();
    parts.pop_back();
  }
  if (!parts.empty()) {
    test.class_name = join(parts, "::");
  }
  return test;
}

/// `module.Class.name`, with any part missing.
std::optional<TestId> from_dots(std::string_view word) {
  const std::size_t dot = word.rfind('.');
  const std::string_view last = word.substr(dot + 1);
  const std::string_view owners = word.substr(0, dot);
  const std::string_view owner = owners.substr(owners.find_last_of("./\\") + 1);
  if (is_test_name(last) && (is_class_spelling(owner) || owner.starts_with("test_"))) {
    return test_from_class_path(owners, last);
  }
  if (is_class_spelling(last) && (owner.starts_with("test_") || owner == "__main__")) {
    return test_from_class_path(word, "");
  }
  if (last.starts_with("test_") && !says("not_a_test_module", owners)) {
    return test_from_class_path("", word);
  }
  return std::nullopt;
}

std::optional<TestId> from_word_without_parameters(std::string_view word) {
  if (word.size() > 2 && word[1] == ':' && (word[2] == '\\' || word[2] == '/')) {
    word.remove_prefix(2);  // A drive letter.
  }
  if (const std::size_t suffix = word.find(".py"); suffix != kNowhere && suffix + 4 < word.size()) {
    const char separator = word[suffix + 3];
    const std::string_view inside = word.substr(suffix + 4);
    if (separator == ':' && std::isdigit(static_cast<unsigned char>(inside.front())) != 0) {
      return std::nullopt;  // A place in a file.
    }
    if (separator == ':' || separator == '.' || separator == '/') {
      return from_colons(std::string(word.substr(0, suffix + 3)) + "::" + std::string(inside));
    }
  }
  if (contains(word, "::")) {
    return from_colons(word);
  }
  if (word.ends_with(".py")) {
    return is_test_file(word) ? std::optional(TestId{.file = test_file_path(word)}) : std::nullopt;
  }
  if (contains(base_name(word), ".")) {
    return from_dots(word);
  }
  if (const std::string_view base = base_name(word); base.size() < word.size()) {
    const bool is_module = base.starts_with("test_") && !word.starts_with('/') && !contains(word, "bin/");
    return is_module ? std::optional(TestId{.file = test_file_path(word)}) : std::nullopt;
  }
  if (is_test_name(word) && !says("not_a_test_name", word)) {
    return TestId{.name = std::string(word.substr(0, word.find(':')))};
  }
  return is_test_class(word) ? std::optional(TestId{.class_name = std::string(word)}) : std::nullopt;
}

}  // namespace

std::string test_file_path(std::string_view spelled) {
  const std::string slashed = replace_all(spelled, "\\", "/");
  Strings parts;
  for (std::string& part : split(slashed, '/')) {
    if (part == ".." && !parts.empty()) {
      parts.pop_back();
    } else if (!part.empty() && part != "." && part != "..") {
      parts.push_back(std::move(part));
    }
  }
  if (parts.empty()) {
    return "";
  }
  if (slashed.starts_with('/') || parts.front().ends_with(':')) {
    // The runner's folders mean nothing here, and a checkout's own begin at one of these.
    auto root = std::find(parts.begin(), parts.end(), "third_party");
    if (root == parts.end()) {
      const auto last =
          std::find_if(parts.rbegin(), parts.rend(), [](auto& part) { return part == "test" || part == "tests"; });
      root = std::prev(last == parts.rend() ? parts.end() : last.base());
    }
    parts.erase(parts.begin(), root);
  }
  return join(parts, "/") + (contains(parts.back(), ".") ? "" : ".py");
}

bool same_test_file(std::string_view left, std::string_view right) {
  if (left.size() < right.size()) {
    std::swap(left, right);
  }
  return left.ends_with(right) && (left.size() == right.size() || left[left.size() - right.size() - 1] == '/');
}

TestId test_from_class_path(std::string_view class_path, std::string_view name) {
  if (class_path.empty()) {
    return {.file = test_file_path(name.ends_with(".py") ? std::string(name) : replace_all(name, ".", "/"))};
  }
  Strings modules = split(replace_all(replace_all(class_path, "::", "."), ".py.", "."), '.');
  Strings classes;
  for (; !modules.empty() && is_class_spelling(modules.back()); modules.pop_back()) {
    classes.push_back(modules.back());
  }
  std::reverse(classes.begin(), classes.end());
  std::erase_if(modules, [](const auto& part) { return part.empty() || part == "__main__" || part == "py"; });
  return {.file = test_file_path(join(modules, "/")), .class_name = join(classes, "::"), .name = std::string(name)};
}

std::optional<TestId> test_from_word(std::string_view word) {
  if (!contains(word, "est") && !contains(word, ".py:")) {
    return std::nullopt;
  }
  const std::string_view bare = word.substr(0, word.find('['));
  auto test = from_word_without_parameters(bare);
  if (test && !test->name.empty()) {
    test->name += word.substr(bare.size());
  }
  return test;
}

}  // namespace nightfix
