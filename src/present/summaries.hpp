#pragma once

#include <string>

#include "workflow/record.hpp"

namespace nightfix {

/// A summary cuts an error here. The logs have the whole of it.
inline constexpr std::size_t kLongestError = 2000;

/// Short enough for a step summary on GitHub, whatever the size of the run.
std::string run_markdown(const RunRecord& run);
/// The morning report: one page that loads nothing else.
std::string run_html(const RunRecord& run);
std::string run_junit(const RunRecord& run);

}  // namespace nightfix
