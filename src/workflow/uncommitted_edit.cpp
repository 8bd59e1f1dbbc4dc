#include "workflow/uncommitted_edit.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "checkout/head_move.hpp"
#include "checkout/snapshot.hpp"
#include "checkout/submodules.hpp"
#include "util/error.hpp"
#include "verify/agent_turn.hpp"

namespace nightfix {
namespace {

void require_no_hidden_edits(const Checkout& checkout, const Snapshot& sources) {
  for (const auto& [path, bytes] : sources.others) {
    const OwnedPath owned = checkout.owner_of(path);
    if (owned.path == ".gitmodules") {
      if (bytes != digest("")) {
        throw Error("a submodule has uncommitted changes, which a commit here would lack",
                    "Commit them there and record that here, or take them back.");
      }
      continue;
    }
    // A sparse checkout overlooks the files that it leaves out.
    const auto committed =
        fs::exists(checkout.root() / path) ? owned.repository.file_at("HEAD", owned.path) : std::nullopt;
    if (committed && digest(*committed) != bytes) {
      throw Error(fmt::format("{} has changes that git was told to overlook, which a commit would lack", path),
                  "Take them back, or show them with `git update-index --no-skip-worktree --no-assume-unchanged`.");
    }
  }
}

}  // namespace

Patch uncommitted_edit(const Checkout& checkout) {
  for (const auto& [repository, prefix] : checkout.repositories()) {
    require_no_merge(repository);
    require_no_submodule_work(repository);
    if (RE2::PartialMatch(repository.output({"diff-index", "--cached", "--ignore-submodules=none", "HEAD", "--"}),
                          R"((?m)^:(\d+ )?160000 )")) {
      throw Error("a submodule's move is staged, and nightfix cannot verify one", "Commit it first, or unstage it.");
    }
  }
  const Snapshot sources = take_snapshot(checkout);
  Patch patch;
  for (const auto& [repository, prefix] : checkout.repositories()) {
    const std::string& tree = prefix.empty() ? sources.tree : sources.nested_tree;
    patch = combined(std::move(patch), changes_between(repository, prefix, repository.head(), tree));
  }
  if (const auto link = std::ranges::find_if(patch, &FileChange::has_link); link != patch.end()) {
    throw Error(link->path + " is a link, which nightfix cannot verify", "Commit that change by hand.");
  }
  if (patch.empty()) {
    throw Error("there is no edit to verify", "Edit the files and leave them uncommitted; `git add` any that are new.");
  }
  for (const auto& [repository, prefix] : checkout.repositories()) {
    for (const std::string& path : repository.untracked_files()) {
      if (!path.ends_with('/') && !path.starts_with("agent_space/") && seems_to_need(patch, path)) {
        throw Error(fmt::format("the edit seems to need {}, which git does not track", prefix + path),
                    "`git add` it so that it is committed too, or move it away.");
      }
    }
  }
  require_no_hidden_edits(checkout, sources);
  return patch;
}

Patch superseded_in_index(const Checkout& checkout, const Patch& edit) {
  Patch staged;
  for (const FileChange& change : edit) {
    const OwnedPath owned = checkout.owner_of(change.path);
    const auto bytes = owned.repository.file_at(":0", owned.path);
    if (bytes && !bytes->empty() && bytes != change.before && bytes != change.after) {
      staged.push_back({change.path, change.before, bytes});
    }
  }
  return staged;
}

}  // namespace nightfix
