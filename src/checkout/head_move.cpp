#include "checkout/head_move.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "util/error.hpp"
#include "util/progress.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

Strings paths_with_status(const Git& repository, const std::string& from, const std::string& to,
                          const std::string& letter) {
  return split(repository.output({"diff-tree", "-r", "-z", "--name-only", "--diff-filter=" + letter, from, to, "--"}),
               '\0');
}

bool is_file_or_link(const fs::path& path) {
  const fs::file_status status = fs::symlink_status(path);
  return fs::exists(status) && !fs::is_directory(status);
}

bool git_is_running_in(const Git& repository) {
  std::error_code ignored;
  for (const auto& process : fs::directory_iterator("/proc", ignored)) {
    std::string name;
    if (std::ifstream(process.path() / "comm") >> name && name == "git" &&
        fs::equivalent(process.path() / "cwd", repository.root(), ignored)) {
      return true;
    }
  }
  return false;
}

}  // namespace

void require_clean(const Git& repository) {
  if (const Strings modified = repository.modified_files(); !modified.empty()) {
    throw Error(
        fmt::format("{} has uncommitted changes: {}", repository.root().string(), shorten(join(modified, ", "), 300)),
        "Commit or stash them first: nightfix does neither for you. If they are a fix, run `nightfix verify`.");
  }
  require_no_merge(repository);
}

void require_no_merge(const Git& repository) {
  const fs::path directory = repository.directory();
  for (const char* marker :
       {"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "BISECT_LOG"}) {
    if (fs::exists(directory / marker)) {
      throw Error(fmt::format("a merge, rebase or bisection is under way in {}", repository.root().string()),
                  "Finish or abort it first; `git status` says how.");
    }
  }
}

void require_free_paths(const Git& repository, const std::string& from, const std::string& to) {
  for (const std::string& path : paths_with_status(repository, from, to, "A")) {
    if (is_file_or_link(repository.root() / path)) {
      throw Error(fmt::format("checking out {} would overwrite {}, which git does not track", short_hash(to),
                              (repository.root() / path).string()),
                  "Move that file away, then run the command again.");
    }
  }
}

void keep_reachable(const Git& repository, const Position& position) {
  if (position.branch.empty() &&
      !repository.output({"rev-list", "-1", position.commit, "--not", "--glob=refs/*", "--"}).empty()) {
    const std::string ref = "refs/nightfix/kept/" + short_hash(position.commit);
    repository.output({"update-ref", ref, position.commit});
    say(fmt::format("Commit {} in {} is on no branch; {} now keeps it", short_hash(position.commit),
                    repository.root().string(), ref));
  }
}

void check_out(const Git& repository, const Position& target) {
  Strings arguments{"switch", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", "--no-guess"};
  if (target.branch.empty()) {
    arguments.insert(arguments.end(), {"--detach", target.commit});
  } else if (repository.resolve("refs/heads/" + target.branch)) {
    arguments.insert(arguments.end(), {"--", target.branch});
  } else {
    arguments.insert(arguments.end(), {"--no-track", "--create", target.branch, target.commit});
  }
  Command command = repository.command(arguments);
  // A blobless clone fetches here.
  command.may_prompt = true;
  const Finished finished = run(command);
  // Git reports a file that it could not write, and still succeeds.
  if (!finished.ok() || contains(finished.err, "error: unable to")) {
    throw Error(fmt::format("cannot check out {} in {}: {}", short_hash(target.commit), repository.root().string(),
                            without_secrets(trim(finished.err))),
                "Mend what git reports, then run the command again.");
  }
}

void put_back_checkout(const Git& repository, const std::string& from, const std::string& to) {
  const std::string head = repository.head();
  if (from == to || (head != from && head != to)) {
    return;
  }
  const std::string& other = head == from ? to : from;
  const Strings moving = repository.paths_between(from, to);
  repository.with_paths({"reset", "--quiet"}, moving);
  const auto is_gits_own = [&](const std::string& path) {
    const auto bytes =
        fs::is_symlink(repository.root() / path) ? std::nullopt : read_file_if_present(repository.root() / path);
    const auto begins = [&](const std::string& commit) {
      return repository.file_at(commit, path).value_or("").starts_with(*bytes);
    };
    return !bytes || begins(other) || begins(head);
  };
  for (const std::string& path : paths_with_status(repository, head, other, "A")) {
    if (is_file_or_link(repository.root() / path) && is_gits_own(path)) {
      fs::remove(repository.root() / path);
    }
  }
  const std::set<std::string> in_move(moving.begin(), moving.end());
  Strings half_moved = repository.modified_files();
  std::erase_if(half_moved, [&](const std::string& path) { return !in_move.contains(path) || !is_gits_own(path); });
  repository.with_paths({"checkout", "--quiet", "HEAD"}, half_moved);
}

void remove_abandoned_locks(const Git& repository) {
  if (git_is_running_in(repository)) {
    return;
  }
  const fs::path branches = repository.root() / repository.line({"rev-parse", "--git-path", "refs/heads"});
  for (const fs::path& folder : {repository.directory(), branches}) {
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (entry.path().extension() == ".lock") {
        fs::remove(entry.path());
      }
    }
  }
}

}  // namespace nightfix
