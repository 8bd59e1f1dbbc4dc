#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nightfix {

using Strings = std::vector<std::string>;

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

template <typename Range, typename Value>
bool has(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

template <typename Value>
void add_once(std::vector<Value>& values, const Value& value) {
  if (!has(values, value)) {
    values.push_back(value);
  }
}

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string join(const Strings& parts, std::string_view separator);

/// The keys that only one of them has, or that they give different values.
Strings differing_keys(const std::map<std::string, std::string>& one, const std::map<std::string, std::string>& other);

/// The pieces between separators. A final separator starts no empty piece.
Strings split(std::string_view text, char separator);
/// The lines, without their LF or CRLF.
Strings lines_of(std::string_view text);
/// The first and the last line that is not blank, trimmed.
std::string first_line(std::string_view text);
std::string last_line(std::string_view text);

/// At most `limit` bytes, ending in "..." if cut, and never cut inside a UTF-8 character.
std::string shorten(std::string_view text, std::size_t limit);
/// "1 test", "2 tests".
std::string counted(std::size_t count, std::string_view noun);
/// "0.4 s", "3 min 20 s", "1 h 05 min".
std::string duration_text(double seconds);
/// The local time now, in strftime's format.
std::string now_text(const char* format);
/// A command as a person would type it. For display: nightfix hands no such text to a shell.
std::string shell_words(const Strings& argv);
/// The candidate that `word` is most likely a misspelling of.
std::optional<std::string> closest(std::string_view word, const Strings& candidates);
/// 128 bits of XXH3 in hexadecimal.
std::string digest(std::string_view bytes);
/// Whether `path` matches one of the shell patterns; `*` also crosses slashes.
bool matches_any(const std::string& path, const Strings& patterns);

}  // namespace nightfix
