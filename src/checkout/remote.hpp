#pragma once

#include <optional>
#include <string>

#include "checkout/checkout.hpp"

namespace nightfix {

/// An unreachable remote is a warning, and gives false. A repository may have no such remote.
bool fetch_remote(const Git& repository, const std::string& remote);
/// The full hash, after fetching from `remote` if the commit is not here: its branches, then that hash, then the rest
/// of a shallow clone's history, then the pull requests' refs.
std::optional<std::string> obtain_commit(const Git& repository, const std::string& revision,
                                         const std::string& remote = "origin");
/// The remote's default branch, else a local main or master. Empty if there is none.
std::string default_branch(const Git& repository);
/// The remote that holds trunk.
std::string trunk_remote(const Checkout& checkout);
/// A nightly wheel is built from a synthetic commit whose subject names the real one. Any other commit is itself.
std::string commit_behind_nightly(const Checkout& checkout, const std::string& commit);
/// Throws unless the commit is on one of the user's branches or a remote's.
void require_trusted(const Git& repository, const std::string& commit);

}  // namespace nightfix
