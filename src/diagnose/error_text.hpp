#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nightfix {

/// The error without the wrappers that test frameworks put around it.
std::string_view innermost_error(std::string_view error);
/// The line that says most: the first, or for a compiler's output the first with its own error.
std::string headline(std::string_view error);
/// A line without its figures, addresses, folders and dtypes.
std::string error_shape(std::string_view line);
/// The shape of a headline, without what varies with the caller: the exception's type, the class that lacks a name.
std::string message_key(const std::string& line);
/// Whether the report cut the headline, and left enough of it to tell the error by.
bool is_cut_short(const std::string& line);

struct Frame {
  std::string file;  ///< As the traceback spells it.
  std::string function;
};

/// The frames of a Python or pytest traceback and the source files that a message names, outermost first.
std::vector<Frame> frames_in(std::string_view text);

}  // namespace nightfix
