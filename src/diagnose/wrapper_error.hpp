#pragma once

#include <string_view>

#include "source/source_tree.hpp"

namespace nightfix {

/// Explains a C++ compile error in a wrapper that Inductor generated: the undeclared symbol, the lines at which the
/// wrapper uses and defines it, and the code that emits each. `wrapper` is the generated file's text, or empty if that
/// is gone. Nothing for any other error.
Strings explain_wrapper_error(SourceTree& tree, std::string_view error, std::string_view wrapper);

}  // namespace nightfix
