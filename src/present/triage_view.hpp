#pragma once

#include <string>
#include <vector>

#include "diagnose/group.hpp"
#include "util/json.hpp"

namespace nightfix {

/// `groups`, and `files`: the same failures by file, each with the index of its group.
Json triage_json(const std::vector<Group>& groups);
std::string triage_text(const std::vector<Group>& groups);

}  // namespace nightfix
