#include "checkout/submodules.hpp"

#include <fmt/format.h>

#include "checkout/head_move.hpp"
#include "checkout/patch.hpp"
#include "util/error.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

bool has_submodules(const Git& repository) { return fs::exists(repository.root() / ".gitmodules"); }

/// Those that are not at the commit which their parent records.
std::vector<Git> moved_submodules(const Git& repository) {
  constexpr const char* kPathIfMoved = R"sh(test "$(git rev-parse HEAD)" = "$sha1" || pwd)sh";
  std::vector<Git> found;
  for (const std::string& folder :
       lines_of(repository.output({"submodule", "foreach", "--quiet", "--recursive", kPathIfMoved}))) {
    found.emplace_back(folder);
  }
  return found;
}

/// Whether it came to its HEAD by a commit of its own, and not by a checkout or a pull.
bool was_committed_in(const Git& submodule) {
  const std::string head = submodule.head();
  return std::ranges::any_of(
      lines_of(submodule.attempt({"reflog", "-100", "--format=%H %gs"}).out), [&](const std::string& move) {
        return matches_any(
            move, {head + " commit*", head + " cherry-pick*", head + " revert*", head + " rebase*", head + " am:*"});
      });
}

}  // namespace

bool moves_a_submodule(const Git& repository, const std::string& from, const std::string& to) {
  return has_submodules(repository) &&
         repository.paths_between(from, to).size() != modes_between(repository, from, to).size();
}

void require_no_submodule_work(const Git& repository) {
  for (const Git& submodule : has_submodules(repository) ? moved_submodules(repository) : std::vector<Git>()) {
    if (was_committed_in(submodule)) {
      throw Error(
          fmt::format("the submodule {} has a commit that the checkout does not record", submodule.root().string()),
          "`git add` the submodule and commit that, or leave the commit with `git submodule update`.");
    }
  }
}

void sync_submodules(const Git& repository, Submodules which) {
  if (!has_submodules(repository)) {
    return;
  }
  for (const Git& submodule : moved_submodules(repository)) {
    keep_reachable(submodule, submodule.position());
  }
  Command update = repository.command({"submodule", "--quiet", "update", "--recursive"});
  if (which == Submodules::all) {
    repository.output({"submodule", "--quiet", "sync", "--recursive"});
    update.argv.emplace_back("--init");
  }
  update.may_prompt = true;
  if (const Finished finished = run(update); !finished.ok()) {
    throw Error("cannot update the submodules: " + without_secrets(trim(finished.err)),
                "Get `git submodule update --init --recursive` to work, then run the command again.");
  }
}

}  // namespace nightfix
