#pragma once

#include <functional>
#include <vector>

#include "diagnose/group.hpp"

namespace nightfix {

/// The operator that a test is for, where more than its name is known. Empty if none.
using OperatorOf = std::function<std::string(const TestId&)>;

/// One group a message, largest first. Under a generic message, one group an operator or test.
std::vector<Group> group_by_cause(const std::vector<FailedTest>& failures, const OperatorOf& operator_of = {});

}  // namespace nightfix
