#pragma once

#include <string>

#include "verify/gates.hpp"

namespace nightfix {

/// The subject, with the settings' prefix, and the three sections. Each item of the plan becomes a bullet.
std::string commit_message(const Settings& settings, const Candidate& candidate, const Strings& test_plan);

/// Commits on the current branch of the repository that owns the files, and returns the hash.
/// Throws unless the sources are then exactly those that were tested.
std::string commit_verified(const Checkout& checkout, Workspace& workspace, const VerifiedPatch& patch);

}  // namespace nightfix
