#pragma once

#include <string>
#include <string_view>

namespace nightfix {

/// The page as the Markdown that says the same: a line for each block, bars between cells, tildes round strokes.
std::string text_of_html(std::string_view html);

}  // namespace nightfix
