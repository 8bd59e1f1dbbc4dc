#include "report/id_search.hpp"

#include "report/id_spelling.hpp"
#include "report/text_pattern.hpp"
#include "util/text.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLongestId = 2048;

bool is_id_byte(char byte) {
  const auto is_in = [byte](char first, char last) { return byte >= first && byte <= last; };
  return is_in('a', 'z') || is_in('A', 'Z') || is_in('-', ':') || byte == '_' || byte == '\\';  // - . / 0-9 :
}

/// The length of "[...]" at the start of the text. Parameters may hold anything, even brackets.
std::size_t parameters_size(std::string_view text) {
  int depth = 0;
  for (std::size_t index = 0; index < text.size() && text[0] == '['; ++index) {
    depth += text[index] == '[' ? 1 : 0;
    depth -= text[index] == ']' ? 1 : 0;
    if (depth == 0) {
      return index + 1;
    }
  }
  return 0;
}

std::size_t word_size(std::string_view text) {
  return static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_id_byte) - text.begin());
}

/// PyTorch puts parameters into names as they print, so a name may go on past a space up to its device suffix.
void extend_over_spaces(FoundTest& found, std::string_view text) {
  static const TextPattern kRest(R"(^(?:[ (,][\w\-.+=(), ]{0,40}?_(?:xpu|cuda|cpu)(?:_[a-z]+\d*)*)\b)");
  static const TextPattern kComplete(R"(_(?:xpu|cuda|cpu)(?:_|$)|\]$)");
  const std::string_view rest = text.substr(found.end);
  if (found.test.name.empty() || rest.starts_with(" - ") || !contains(rest.substr(0, 48), "_") ||
      kComplete.found_in(found.test.name)) {
    return;
  }
  if (const auto more = kRest.find(rest); more && !contains((*more)[0], "test_")) {
    found.test.name += (*more)[0];
    found.end += (*more)[0].size();
  }
}

std::optional<FoundTest> unittest_spelling(std::string_view name, std::string_view text) {
  static const TextPattern kOwner(R"(^ \(((?:[\w\-]+\.)*_*[A-Z]\w*)(?:\.[^()\s]+)?\))");
  const auto owner = kOwner.find(text.substr(name.size()));
  if (!owner || (!contains((*owner)[1], ".") && !contains((*owner)[1], "Test"))) {
    return std::nullopt;
  }
  FoundTest found{.test = test_from_class_path((*owner)[1], name), .end = name.size() + (*owner)[0].size()};
  if (found.test.class_name == "_FailedTest") {
    found.test = test_from_class_path("", name);  // The module could not be imported.
  } else if (name == "setUpClass" || name == "tearDownClass") {
    found.test.name.clear();
  } else if (!name.starts_with("test") && name != "runTest") {
    return std::nullopt;
  }
  return found;
}

/// Gives `test` the file and class of `owner` where it has none. False if they disagree or nothing was missing.
bool inherit(TestId& test, const TestId& owner) {
  const bool takes_file = test.file.empty() && !owner.file.empty();
  const bool takes_class = test.class_name.empty() && !owner.class_name.empty() && !test.name.empty() &&
                           (test.file.empty() || owner.name.empty());
  test.file = takes_file ? owner.file : test.file;
  test.class_name = takes_class ? owner.class_name : test.class_name;
  return takes_file || takes_class;
}

/// Walks the parts in one direction, handing each file or class to the names after it and dropping it if taken.
template <typename Iterator>
void hand_down(Iterator part, Iterator end, bool from_whole_ids) {
  std::vector<TestId*> waiting;
  TestId owner;
  for (; part != end; ++part) {
    TestId& test = part->test;
    if (test.name.empty()) {
      owner.class_name = test.class_name.empty() && !waiting.empty() ? owner.class_name : test.class_name;
      owner.file = test.file.empty() ? owner.file : test.file;
      waiting.push_back(&test);
      continue;
    }
    if (inherit(test, owner)) {
      std::for_each(waiting.begin(), waiting.end(), [](TestId* taken) { *taken = {}; });
    }
    waiting.clear();
    if (from_whole_ids && !test.file.empty()) {
      owner = test;
    }
  }
}

std::vector<FoundTest> put_together(std::vector<FoundTest> parts) {
  const auto drop_taken = [&] { std::erase_if(parts, [](const auto& part) { return part.test == TestId{}; }); };
  if (parts.size() < 2) {
    return parts;
  }
  const std::size_t begin = parts.front().begin;
  const std::size_t end = parts.back().end;
  if (parts.front().test.name.empty() || !parts.front().test.file.empty()) {
    hand_down(parts.begin(), parts.end(), true);
    drop_taken();
  }
  hand_down(parts.rbegin(), parts.rend(), false);
  drop_taken();
  if (parts.size() == 2 && parts[0].test.name.empty() && parts[1].test.name.empty() &&
      parts[0].test.file.empty() != parts[1].test.file.empty()) {
    parts = {{.test = {.file = parts[0].test.file + parts[1].test.file,
                       .class_name = parts[0].test.class_name + parts[1].test.class_name}}};
  }
  parts.front().begin = begin;
  parts.back().end = end;
  return parts;
}

}  // namespace

std::optional<FoundTest> test_at_start(std::string_view text) {
  text = text.substr(0, kLongestId);
  std::size_t size = word_size(text);
  if (text.substr(size).starts_with('*') || text.substr(size).starts_with('{') || text.substr(size).starts_with('=')) {
    return std::nullopt;  // A wildcard or an assignment.
  }
  if (const std::size_t parameters = parameters_size(text.substr(size)); parameters > 0) {
    size += parameters;
  } else {
    size = text.substr(0, size).find_last_not_of(".:-/\\") + 1;
  }
  const std::string_view word = text.substr(0, size);
  if (text.substr(size).starts_with(" (")) {
    if (auto found = unittest_spelling(word, text)) {
      return found;
    }
  }
  auto test = test_from_word(word);
  if (!test) {
    return std::nullopt;
  }
  FoundTest found{.test = std::move(*test), .end = size};
  if (!found.test.class_name.empty()) {
    extend_over_spaces(found, text);
  }
  return found;
}

std::optional<FoundTest> case_line_test(std::string_view text) {
  static const TextPattern kCase(R"(^([a-z][\w\-]*), ?([\w.\-/]*), ?([\w.\-/+]+))");
  const auto fields = contains(text, ",") ? kCase.find(text) : std::nullopt;
  if (!fields || (*fields)[1].starts_with("test_") || !contains((*fields)[3], "test")) {
    return std::nullopt;
  }
  const std::size_t parameters = parameters_size(text.substr((*fields)[0].size(), kLongestId));
  FoundTest found{.test = test_from_class_path((*fields)[2],
                                               std::string_view((*fields)[3].data(), (*fields)[3].size() + parameters)),
                  .end = (*fields)[0].size() + parameters};
  if (found.test.class_name.empty() && !contains(found.test.file, "test_")) {
    return std::nullopt;
  }
  extend_over_spaces(found, text);
  return found;
}

std::vector<FoundTest> find_tests(std::string_view text) {
  if (!contains(text, "est") && !contains(text, ".py:")) {
    return {};
  }
  if (auto listed = case_line_test(text)) {
    return {std::move(*listed)};
  }
  std::vector<FoundTest> parts;
  for (std::size_t position = 0; position < text.size();) {
    const std::string_view rest = text.substr(position);
    if (rest.starts_with("http://") || rest.starts_with("https://")) {
      position = text.find_first_of(" \t|", position);
    } else if (!is_id_byte(rest.front()) || rest.front() == '-' || rest.front() == ':') {
      ++position;
    } else if (auto found = test_at_start(rest)) {
      parts.push_back({.test = std::move(found->test), .begin = position, .end = position + found->end});
      position += found->end;
    } else {
      position += word_size(rest);
    }
  }
  return put_together(std::move(parts));
}

}  // namespace nightfix
