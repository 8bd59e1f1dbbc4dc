#pragma once

#include <string>

#include "present/overview.hpp"

namespace nightfix {

// The morning report's pictures, as HTML that data/page/style.css draws. Each is empty if there is nothing to show.

/// The commits that were built to find this topic's guilty one, on a line from older to newer, and as a list.
std::string search_chart(const RunRecord& run, const Topic& topic);
/// A square for each earlier night, then one for this night.
std::string nights_chart(const FailureRecord& failure);
/// A bar for each activity.
std::string time_chart(const RunRecord& run);

}  // namespace nightfix
