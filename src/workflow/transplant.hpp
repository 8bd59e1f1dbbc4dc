#pragma once

#include <optional>
#include <string>

#include "checkout/git.hpp"

namespace nightfix {

// Git's plumbing only: none of this touches a work tree, the index or HEAD.

/// `commit` copied onto `base`, with its author, dates and message, so that the same call gives the same hash.
/// `base` itself if it already has the change. Nothing if they conflict, or if the copy would use a Python name
/// whose import is gone.
std::optional<std::string> transplant(const Git& repository, const std::string& commit, const std::string& base);

/// A branch at `commit`, named `name` or, if another commit has that, `name-2` and so on. No branch is moved.
std::string branch_at(const Git& repository, const std::string& name, const std::string& commit);

}  // namespace nightfix
