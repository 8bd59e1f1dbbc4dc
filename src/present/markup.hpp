#pragma once

#include <string>
#include <string_view>

namespace nightfix {

/// Any bytes as text for HTML or XML, inside an element or a quoted attribute.
std::string markup_text(std::string_view text);

}  // namespace nightfix
