#include "checkout/workspace.hpp"

#include <fmt/format.h>

#include "checkout/bytecode.hpp"
#include "checkout/head_move.hpp"
#include "checkout/patch_json.hpp"
#include "checkout/snapshot.hpp"
#include "checkout/submodules.hpp"
#include "util/error.hpp"
#include "util/progress.hpp"

namespace nightfix {

TemporaryEdit::TemporaryEdit(TemporaryEdit&& other) noexcept
    : workspace_(other.workspace_), step_(std::exchange(other.step_, 0)), patch_(std::move(other.patch_)) {}

TemporaryEdit::~TemporaryEdit() {
  try {
    revert();
  } catch (const std::exception& problem) {
    say(fmt::format("warning: an edit is still in the work tree, and the next nightfix command takes it out: {}",
                    problem.what()));
  }
}

void TemporaryEdit::revert() {
  if (const long step = std::exchange(step_, 0)) {
    workspace_->unwind(step, false);
  }
}

void TemporaryEdit::keep() {
  if (const long step = std::exchange(step_, 0)) {
    workspace_->journal_.close_step(step);
  }
}

void require_clean(const Checkout& checkout) {
  for (const auto& [repository, prefix] : checkout.repositories()) {
    require_clean(repository);
  }
}

void Workspace::unwind(long oldest_step, bool after_kill) {
  // Putting a commit back may close older steps, so the list is read anew each time.
  for (auto steps = journal_.open_steps(); !steps.empty() && steps.front().id >= oldest_step;
       steps = journal_.open_steps()) {
    const Journal::Step& step = steps.front();
    if (after_kill) {
      say(fmt::format("Putting back an unfinished {}", step.kind));
    }
    if (step.detail.contains("repository")) {
      remove_abandoned_locks(repository_of(step.detail));
    }
    put_back(step.kind, step.detail);
    journal_.close_step(step.id);
  }
}

void Workspace::journalled(const std::string& kind, const Json& detail, const std::function<void()>& action) {
  const long step = journal_.open_step(kind, detail);
  try {
    action();
  } catch (...) {
    unwind(step, false);
    throw;
  }
  journal_.close_step(step);
}

void Workspace::put_back(const std::string& kind, const Json& detail) {
  if (kind == "edit") {
    put_back_edit(detail.at("patch").get<Patch>());
  } else if (kind == "checkout") {
    put_back_checkout(repository_of(detail), detail.at("from"), detail.at("to"));
  } else if (kind == "submodule update") {
    try {
      sync_submodules(repository_of(detail), Submodules::present);
    } catch (const Error& problem) {
      say(fmt::format("warning: {}. {}", problem.what(), problem.next_step()));
    }
  } else if (kind == "excursion") {
    put_back_excursion(detail);
  } else if (kind == "commit") {
    put_back_commit(detail);
  } else if (detail.at("head") == checkout_.git.head()) {
    set_aside(put_back_captured(detail, detail.at("expected").get<Strings>()), "unfinished");
  }
}

Git Workspace::repository_of(const Json& detail) const {
  return Git(checkout_.root() / detail.at("repository").get<std::string>());
}

void Workspace::move(const Git& repository, const Position& target) {
  const Position from = repository.position();
  if (from == target) {
    return;
  }
  if (from.commit != target.commit) {
    require_clean(repository);
    require_free_paths(repository, from.commit, target.commit);
  }
  const bool takes_submodules = moves_a_submodule(repository, from.commit, target.commit);
  if (takes_submodules) {
    require_no_submodule_work(repository);
  }
  keep_reachable(repository, from);
  if (repository.root() == checkout_.root()) {
    checkout_.hold_settings_at(target.commit);
  }
  const Json detail{{"repository", fs::relative(repository.root(), checkout_.root()).string()},
                    {"from", from.commit},
                    {"to", target.commit}};
  const auto move_head = [&] { journalled("checkout", detail, [&] { check_out(repository, target); }); };
  if (takes_submodules) {
    journalled("submodule update", detail, [&] {
      move_head();
      sync_submodules(repository, Submodules::present);
    });
  } else {
    move_head();
  }
  const Strings moved = repository.paths_between(from.commit, repository.head());
  remove_suspect_bytecode(repository.root(), moved, moved);
}

void Workspace::excursion(const std::function<void()>& action) {
  Json places = Json::array();
  for (const auto& [repository, prefix] : checkout_.repositories()) {
    places.push_back({{"repository", prefix}, {"branch", repository.branch()}, {"commit", repository.head()}});
  }
  journalled("excursion", places, [&] {
    action();
    put_back_excursion(places);
  });
}

void Workspace::put_back_excursion(const Json& detail) {
  for (const Json& place : detail) {
    const Git repository = repository_of(place);
    const std::string branch = place.at("branch");
    const auto tip = repository.resolve("refs/heads/" + branch);
    const Position home = tip ? Position{branch, *tip} : Position{"", place.at("commit")};
    // Someone who has since checked out a branch is where they want to be.
    if (!repository.branch().empty() || repository.position() == home) {
      continue;
    }
    try {
      move(repository, home);
    } catch (const Error& problem) {
      say(fmt::format("warning: {} is not back at {}: {}", repository.root().string(), tip ? branch : home.commit,
                      problem.what()));
    }
  }
}

TemporaryEdit Workspace::apply(Patch patch) {
  for (const FileChange& change : patch) {
    const fs::path file = checkout_.root() / change.path;
    if (!is_inside(file, checkout_.root()) || read_file_if_present(file) != change.before) {
      throw Error(fmt::format("{} changed while nightfix was working on it, or is outside the checkout", change.path),
                  "Commit or take back that change, then run `nightfix resume`.");
    }
  }
  const long step = journal_.open_step("edit", {{"patch", patch}});
  TemporaryEdit edit(*this, step, std::move(patch));
  for (const FileChange& change : edit.patch()) {
    set_file(checkout_.root() / change.path, change.after, change.mode_after);
  }
  remove_suspect_bytecode(checkout_.root(), paths_of(edit.patch()), paths_of(edit.patch()));
  return edit;
}

void Workspace::put_back_edit(const Patch& patch) const {
  for (const FileChange& change : patch) {
    const fs::path file = checkout_.root() / change.path;
    fs::remove(partial_path(file));
    const auto bytes = current_bytes(checkout_.root(), change);
    if (bytes == change.after) {
      set_file(file, change.before, change.mode_before);
    } else if (bytes != change.before) {
      say(fmt::format("warning: someone else has edited {}, so it stays as it is", change.path));
      set_aside({{change.path, bytes, change.before}}, "not-put-back");
    }
  }
  remove_suspect_bytecode(checkout_.root(), paths_of(patch), paths_of(patch));
}

Patch Workspace::capture(const std::function<void()>& action, const Strings& expected) {
  const Snapshot before = take_snapshot(checkout_);
  // Git's filters may not give these files back byte for byte.
  Patch originals;
  for (const std::string& path : expected) {
    originals.push_back({path, read_file_if_present(checkout_.root() / path), std::nullopt});
  }
  const Json detail{{"tree", before.tree},
                    {"nested_tree", before.nested_tree},
                    {"head", checkout_.git.head()},
                    {"expected", expected}};
  Patch changes;
  journalled("rewrite", detail, [&] {
    action();
    changes = put_back_captured(detail, {}, originals);
  });
  return changes;
}

Patch Workspace::put_back_captured(const Json& detail, const Strings& only, const Patch& originals) const {
  const Snapshot now = take_snapshot(checkout_);
  Patch changes;
  for (const auto& [repository, prefix] : checkout_.repositories()) {
    const std::string tree = detail.at(prefix.empty() ? "tree" : "nested_tree");
    for (FileChange& change : changes_between(repository, prefix, tree, prefix.empty() ? now.tree : now.nested_tree)) {
      const auto original = std::ranges::find(originals, change.path, &FileChange::path);
      change.before = original != originals.end() && !change.has_link() ? original->before : change.before;
      if (only.empty() || has(only, change.path)) {
        changes.push_back(std::move(change));
      }
    }
  }
  put_back_edit(changes);
  return changes;
}

void Workspace::set_aside(const Patch& patch, const std::string& what) const {
  if (!patch.empty()) {
    const std::string diff = unified_diff(patch);
    const fs::path file =
        checkout_.scratch_dir() / "set-aside" / fmt::format("{}-{}.patch", what, digest(diff).substr(0, 8));
    write_file(file, diff);
    say(fmt::format("Saved the changes to {} as {}", shorten(join(paths_of(patch), ", "), 200), file.string()));
  }
}

}  // namespace nightfix
