#pragma once

#include <string>

#include "diagnose/group.hpp"
#include "source/source_tree.hpp"

namespace nightfix {

/// All that a person or a coding agent needs to mend a group, as short Markdown. The parity table is the group's.
/// `tried` has a line for each rejected edit.
std::string brief_markdown(const Group& group, SourceTree& tree, const Strings& tried);

}  // namespace nightfix
