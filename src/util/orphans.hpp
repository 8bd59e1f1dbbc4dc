#pragma once

#include <sys/types.h>

#include <set>

namespace nightfix {

/// Ends those processes, the sessions that they lead and all their descendants: SIGTERM, then SIGKILL.
void end_process_trees(const std::set<pid_t>& leaders);

/// Starts a watcher that ends every child left behind when this process dies, even by SIGKILL.
/// The watcher keeps `held_descriptor`, a lock, open until they are gone. Call before any thread starts.
void guard_against_orphans(int held_descriptor);

/// Tell the watcher, if there is one, of a child. Safe between fork and exec.
void announce_child(pid_t pid);
void forget_child(pid_t pid);

}  // namespace nightfix
