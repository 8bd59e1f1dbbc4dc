#pragma once

#include "checkout/git.hpp"

namespace nightfix {

bool moves_a_submodule(const Git& repository, const std::string& from, const std::string& to);
/// Throws if someone has committed in a submodule and the repository does not record that yet.
void require_no_submodule_work(const Git& repository);

enum class Submodules { present, all };
/// Brings them to the commits that the repository records. Each one's last commit stays on a ref.
void sync_submodules(const Git& repository, Submodules which);

}  // namespace nightfix
