#pragma once

#include <string>

#include "checkout/git.hpp"

// The git side of moving HEAD, and of mending a move that was cut short. Workspace is the way to call these.

namespace nightfix {

/// Throws if tracked files have uncommitted changes, or if a merge or rebase is under way.
void require_clean(const Git& repository);
void require_no_merge(const Git& repository);
/// Throws if going from one commit to the other would overwrite a file that git does not track.
void require_free_paths(const Git& repository, const std::string& from, const std::string& to);
/// Gives a detached commit that no ref reaches a ref under refs/nightfix/kept/.
void keep_reachable(const Git& repository, const Position& position);
void check_out(const Git& repository, const Position& target);
/// Restores the files that an unfinished checkout had begun to replace. Leaves alone any that someone edited.
void put_back_checkout(const Git& repository, const std::string& from, const std::string& to);
/// Removes the lock files of a git that was killed, unless a git is now running in the repository.
void remove_abandoned_locks(const Git& repository);

}  // namespace nightfix
