#include "checkout/workspace.hpp"

#include <fmt/format.h>

#include "checkout/bytecode.hpp"
#include "checkout/head_move.hpp"
#include "checkout/snapshot.hpp"
#include "checkout/submodules.hpp"
#include "util/error.hpp"
#include "util/named_json.hpp"
#include "util/progress.hpp"
#include "util/secrets.hpp"

namespace nightfix {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FileChange, path, before, after, mode_before, mode_after)

namespace {

Strings paths_in_owner(const Checkout& checkout, const Patch& patch) {
  Strings paths;
  for (const FileChange& change : patch) {
    paths.push_back(checkout.owner_of(change.path).path);
  }
  return paths;
}

/// Whether HEAD is a child of `parent` that holds the patch and nothing else.
bool head_is_exactly(const Checkout& checkout, const Git& repository, const std::string& parent, const Patch& patch) {
  const auto is_committed = [&](const FileChange& change) {
    const std::string path = checkout.owner_of(change.path).path;
    const Finished blob = repository.attempt({"rev-parse", "--verify", "--quiet", "HEAD:" + path});
    const auto is_blob = [&](const std::string& filters) {
      return blob.out == repository.output({"hash-object", "--stdin", filters}, *change.after);
    };
    // Git leaves the line ends of a file that was committed with CRLF.
    return change.after ? is_blob("--path=" + path) || is_blob("--no-filters") : !blob.ok();
  };
  return repository.resolve("HEAD^") == parent && repository.paths_between(parent, "HEAD").size() == patch.size() &&
         std::ranges::all_of(patch, is_committed);
}

}  // namespace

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
  require_no_submodule_work(repository);
  keep_reachable(repository, from);
  if (repository.root() == checkout_.root()) {
    checkout_.hold_settings_at(target.commit);
  }
  const Json detail{{"repository", fs::relative(repository.root(), checkout_.root()).string()},
                    {"from", from.commit},
                    {"to", target.commit}};
  journalled("checkout", detail, [&] { check_out(repository, target); });
  const Strings moved = repository.paths_between(from.commit, repository.head());
  remove_suspect_bytecode(repository.root(), moved, moved);
  sync_submodules(repository, Submodules::present);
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

std::string Workspace::commit(TemporaryEdit& edit, const std::string& message) {
  const Git repository = checkout_.owner_of(edit.patch().at(0).path).repository;
  const std::string parent = repository.head();
  const Strings paths = paths_in_owner(checkout_, edit.patch());
  Strings list_staged{"ls-files", "--stage", "-z", "--"};
  list_staged.insert(list_staged.end(), paths.begin(), paths.end());
  const Json detail{{"repository", fs::relative(repository.root(), checkout_.root()).string()},
                    {"parent", parent},
                    {"patch", edit.patch()},
                    {"edit", edit.step_},
                    {"staged", repository.output(list_staged)},
                    {"subject", first_line(message)}};
  journalled("commit", detail, [&] {
    const fs::path message_file = checkout_.state_dir() / "commit-message";
    write_file(message_file, without_secrets(message));
    Patch present = edit.patch();
    std::erase_if(present, [](const FileChange& change) { return !change.after; });
    repository.with_paths({"add", "--intent-to-add", "--force"}, paths_in_owner(checkout_, present));
    // Without this clean-up mode a later amend would drop the "##" headings as comments.
    Strings arguments{"--no-literal-pathspecs", "commit", "--quiet", "--cleanup=whitespace", "--file",
                      message_file.string(),    "--only", "--"};
    for (const std::string& path : paths) {
      arguments.push_back(":(literal)" + path);
    }
    Command command = repository.command(arguments);
    command.environment->insert_or_assign("PATH", value_of(checkout_.environment(), "PATH"));
    command.may_prompt = command.merge_output = true;
    Finished finished;
    const Patch by_hooks = capture([&] { finished = run(command); }, paths_of(edit.patch()));
    if (!finished.ok() || !head_is_exactly(checkout_, repository, parent, edit.patch())) {
      set_aside(combined(edit.patch(), by_hooks), "not-committed");
      throw Error(finished.ok() ? "a commit hook changed the fix after it was tested"
                                : "git refused the commit: " + without_secrets(shorten(trim(finished.out), 2000)),
                  "Mend the hook or the git setting at fault, then run `nightfix resume`.");
    }
    edit.keep();
  });
  return repository.head();
}

void Workspace::put_back_commit(const Json& detail) {
  const Git repository = repository_of(detail);
  const auto patch = detail.at("patch").get<Patch>();
  const std::string parent = detail.at("parent");
  const bool was_made = head_is_exactly(checkout_, repository, parent, patch);
  if (was_made) {
    // The commit was made, so its bytes stay.
    journal_.close_step(detail.at("edit"));
  } else if (repository.resolve("HEAD^") == parent &&
             contains(repository.subject("HEAD"), detail.at("subject").get<std::string>())) {
    repository.output({"reset", "--quiet", "--soft", parent});
  }
  const Strings paths = paths_in_owner(checkout_, patch);
  if (was_made || repository.head() != parent || !detail.contains("staged")) {
    repository.with_paths({"reset", "--quiet"}, paths);
    return;
  }
  repository.output({"update-index", "--force-remove", "-z", "--stdin"}, join(paths, std::string_view("\0", 1)));
  repository.output({"update-index", "-z", "--index-info"}, detail.at("staged"));
}

Patch Workspace::capture(const std::function<void()>& action, const Strings& expected) {
  const Snapshot before = take_snapshot(checkout_);
  // Git's filters may not give these files back byte for byte.
  Patch originals;
  for (const std::string& path : expected) {
    originals.push_back({path, read_file_if_present(checkout_.root() / path), std::nullopt});
  }
  const Json detail{{"tree", before.tree},
                    {"originals", originals},
                    {"nested_tree", before.nested_tree},
                    {"head", checkout_.git.head()},
                    {"expected", expected}};
  Patch changes;
  journalled("rewrite", detail, [&] {
    action();
    changes = put_back_captured(detail, {});
  });
  return changes;
}

Patch Workspace::put_back_captured(const Json& detail, const Strings& only) const {
  const Snapshot now = take_snapshot(checkout_);
  const Patch originals = detail.value("originals", Patch());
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
