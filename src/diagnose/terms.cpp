#include "diagnose/terms.hpp"

#include <re2/re2.h>

namespace nightfix {
namespace {

constexpr std::size_t kLongestRun = 3;

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_small(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_in_word(char letter) { return is_small(letter) || is_capital(letter) || (letter >= '0' && letter <= '9'); }

}  // namespace

void for_each_identifier(std::string_view text, const std::function<void(std::string_view)>& visit) {
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at < end; ++at) {
    const char* const start = at;
    while (at < end && (is_in_word(*at) || *at == '_')) {
      ++at;
    }
    if (at > start && *start > '9') {
      visit({start, at});
    }
  }
}

Strings words_of(std::string_view name) {
  Strings words;
  bool is_open = false;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char letter = name[at];
    if (!is_in_word(letter)) {
      is_open = false;
      continue;
    }
    const bool starts_word =
        is_open && is_capital(letter) && (is_small(name[at - 1]) || (at + 1 < name.size() && is_small(name[at + 1])));
    if (!is_open || starts_word) {
      words.emplace_back();
    }
    is_open = true;
    words.back().push_back(is_capital(letter) ? static_cast<char>(letter - 'A' + 'a') : letter);
  }
  for (std::string& word : words) {
    if (word.size() > 3 && word.ends_with('s') && !word.ends_with("ss")) {
      word.pop_back();
    }
  }
  return words;
}

Strings terms_of(std::string_view name) {
  const Strings words = words_of(name);
  Strings terms;
  for (std::size_t first = 0; first < words.size(); ++first) {
    std::string run;
    for (std::size_t last = first; last < std::min(words.size(), first + kLongestRun); ++last) {
      run += words[last];
      terms.push_back(run);
    }
  }
  if (words.size() > kLongestRun) {
    terms.push_back(join(words, ""));
  }
  return terms;
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view file_stem(std::string_view path) { return file_name(path).substr(0, file_name(path).rfind('.')); }

bool same_file(std::string_view one, std::string_view other) {
  if (one.size() < other.size()) {
    std::swap(one, other);
  }
  return one.ends_with(other) && (one.size() == other.size() || one[one.size() - other.size() - 1] == '/');
}

bool is_framework_file(std::string_view path) {
  static const RE2 framework(R"((^|/)(unittest|_pytest|pluggy|importlib|expecttest|(torch|numpy)/testing)/|)"
                             R"((?i:/lib/(python[\d.]+/)?\w+\.py$))");
  return RE2::PartialMatch(path, framework);
}

}  // namespace nightfix
