#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "util/text.hpp"

// `rms_norm`, `RMSNorm` and `RmsNormKernels.cpp` have to meet, so names are compared as lower-case words run together.

namespace nightfix {

void for_each_identifier(std::string_view text, const std::function<void(std::string_view)>& visit);
/// Lower case and singular, split at underscores, dots and changes of case.
Strings words_of(std::string_view name);
/// Every run of up to three words, and the whole name.
Strings terms_of(std::string_view name);
inline std::string whole_term(std::string_view name) { return join(words_of(name), ""); }

std::string_view file_name(std::string_view path);
/// Without its folder and extension.
std::string_view file_stem(std::string_view path);
/// Whether one path is the other with more folders in front.
bool same_file(std::string_view one, std::string_view other);
/// A frame of a test framework or of Python itself, through which every test passes.
bool is_framework_file(std::string_view path);

}  // namespace nightfix
