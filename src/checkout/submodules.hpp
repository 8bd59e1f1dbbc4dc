#pragma once

#include "checkout/git.hpp"

namespace nightfix {

/// Throws if someone has committed in a submodule and the repository does not record that yet.
void require_no_submodule_work(const Git& repository);

enum class Submodules { present, all };
/// Brings them to the commits that the repository records. A commit that was made in one stays on a ref.
void sync_submodules(const Git& repository, Submodules which);

}  // namespace nightfix
