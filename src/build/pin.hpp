#pragma once

#include <functional>
#include <string>

#include "checkout/workspace.hpp"

// PyTorch's build checks the nested repository out at the commit in the pin file, whatever was there.

namespace nightfix {

/// What the pin file holds now. Empty where there is none.
std::string pinned_commit(const Checkout& checkout);
/// The nested HEAD if it holds local work (a branch other than main or master, or commits on no remote);
/// else the pin.
std::string wanted_nested_commit(const Checkout& checkout);
/// Fetches if need be. Does nothing before the first build has cloned the repository.
void move_nested(const Checkout& checkout, Workspace& workspace, const std::string& commit);
/// Runs a build with the pin pointed at `commit`, puts the pin and the nested branch back, and confirms that
/// `commit` is what was built.
void with_nested_commit(const Checkout& checkout, Workspace& workspace, const std::string& commit,
                        const std::function<void()>& build);

}  // namespace nightfix
