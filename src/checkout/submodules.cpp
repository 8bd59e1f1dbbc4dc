#include "checkout/submodules.hpp"

#include <fmt/format.h>

#include "checkout/head_move.hpp"
#include "util/error.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

bool has_submodules(const Git& repository) { return fs::exists(repository.root() / ".gitmodules"); }

/// Those that a commit, and not a checkout, took away from what their parent records.
std::vector<Git> submodules_committed_in(const Git& repository) {
  constexpr const char* kIfCommittedIn = R"sh(test "$(git rev-parse HEAD)" = "$sha1" ||
    case $(git reflog -1 --format=%gs) in commit*|cherry-pick*|revert*|rebase*|am:*) pwd;; esac)sh";
  std::vector<Git> found;
  for (const std::string& folder :
       lines_of(repository.output({"submodule", "foreach", "--quiet", "--recursive", kIfCommittedIn}))) {
    found.emplace_back(folder);
  }
  return found;
}

}  // namespace

void require_no_submodule_work(const Git& repository) {
  if (const auto found = has_submodules(repository) ? submodules_committed_in(repository) : std::vector<Git>();
      !found.empty()) {
    throw Error(
        fmt::format("the submodule {} has a commit that the checkout does not record", found[0].root().string()),
        "`git add` the submodule and commit that, or leave the commit with `git submodule update`.");
  }
}

void sync_submodules(const Git& repository, Submodules which) {
  if (!has_submodules(repository)) {
    return;
  }
  for (const Git& submodule : submodules_committed_in(repository)) {
    keep_reachable(submodule, submodule.position());
  }
  repository.output({"submodule", "--quiet", "sync", "--recursive"});
  Command update = repository.command({"submodule", "--quiet", "update", "--recursive"});
  if (which == Submodules::all) {
    update.argv.emplace_back("--init");
  }
  update.may_prompt = true;
  if (const Finished finished = run(update); !finished.ok()) {
    throw Error("cannot update the submodules: " + without_secrets(trim(finished.err)),
                "Get `git submodule update --init --recursive` to work, then run the command again.");
  }
}

}  // namespace nightfix
