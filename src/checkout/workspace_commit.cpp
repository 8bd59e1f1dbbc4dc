// Workspace's commits, and the way back from one that was refused or cut short.

#include "checkout/patch_json.hpp"
#include "checkout/workspace.hpp"
#include "util/error.hpp"
#include "util/secrets.hpp"

namespace nightfix {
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

}  // namespace nightfix
