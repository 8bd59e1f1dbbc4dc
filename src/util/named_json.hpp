#pragma once

#include "util/json.hpp"
#include "util/names.hpp"

// Every file that converts such an enum must include this: the linker keeps only one conversion for the whole program.
template <typename Enum>
requires requires(Enum value) { names_of(value); }
struct nlohmann::adl_serializer<Enum> {
  static void to_json(json& out, Enum value) { out = nightfix::name_of(value); }
  static void from_json(const json& in, Enum& value) { value = nightfix::named<Enum>(in.get<std::string>()).value(); }
};
