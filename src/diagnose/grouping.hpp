#pragma once

#include <functional>
#include <vector>

#include "diagnose/group.hpp"
#include "source/source_tree.hpp"

namespace nightfix {

/// Null where a test cannot be traced to a def.
using SiteOf = std::function<const TestSite*(const TestId&)>;

/// One group a message, largest first. Under a generic message, one group an operator or def.
std::vector<Group> group_by_cause(const std::vector<FailedTest>& failures, const SiteOf& site_of = {},
                                  const std::string& profile_device = "");

}  // namespace nightfix
