#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& out, const std::optional<Value>& value) { out = value ? json(*value) : json(nullptr); }
  static void from_json(const json& in, std::optional<Value>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<Value>());
  }
};

namespace nightfix {

using Json = nlohmann::json;

/// One line, or indented. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& value, bool indented = false);
/// A value for which `is_discarded()` holds if the text is not JSON.
Json parse_json(std::string_view text);
/// Unknown values are empty strings in the program and null in its output.
inline Json or_null(const std::string& text) { return text.empty() ? Json(nullptr) : Json(text); }

}  // namespace nightfix
