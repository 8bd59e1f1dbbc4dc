#include "checkout/git.hpp"

#include <fmt/format.h>

#include "util/error.hpp"
#include "util/secrets.hpp"

namespace nightfix {

std::optional<Git> Git::containing(const fs::path& folder) {
  const Finished found = Git(folder).attempt({"rev-parse", "--show-toplevel"});
  return found.ok() ? std::optional(Git(found.out.substr(0, found.out.size() - 1))) : std::nullopt;
}

Command Git::command(const Strings& arguments) const {
  // Without optional locks a query never writes the index, so a kill cannot leave it locked.
  Strings argv{
      "git", "--no-optional-locks",    "--literal-pathspecs", "-c", "core.quotePath=false", "-c", "color.ui=false",
      "-c",  "log.showSignature=false"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  Environment environment = current_environment();
  // Set when nightfix is started from a hook, these would aim every call at one repository.
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) {
    environment.erase(name);
  }
  return {.argv = argv, .cwd = root_, .environment = environment};
}

Finished Git::attempt(const Strings& arguments, std::string input) const {
  Command call = command(arguments);
  call.input = std::move(input);
  return run(call);
}

std::string Git::output(const Strings& arguments, std::string input) const {
  Finished finished = attempt(arguments, std::move(input));
  if (!finished.ok()) {
    throw Error(without_secrets(fmt::format("`git {}` failed in {}: {}", shorten(shell_words(arguments), 200),
                                            root_.string(), trim(finished.err))),
                "Mend what git reports, then run the command again.");
  }
  return std::move(finished.out);
}

std::string Git::line(const Strings& arguments) const {
  std::string text = output(arguments);
  if (text.ends_with('\n')) {
    text.pop_back();
  }
  return text;
}

std::optional<std::string> Git::resolve(const std::string& revision) const {
  const Finished found = attempt({"rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}"});
  return found.ok() ? std::optional(first_line(found.out)) : std::nullopt;
}

std::string Git::head() const {
  if (const auto commit = resolve("HEAD")) {
    return *commit;
  }
  throw Error(fmt::format("the repository at {} has no commit yet", root_.string()),
              "Commit or check out something first.");
}

std::string Git::branch() const { return line({"branch", "--show-current"}); }

bool Git::is_ancestor(const std::string& ancestor, const std::string& descendant) const {
  return attempt({"merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant}).ok();
}

std::string Git::subject(const std::string& commit) const {
  return line({"log", "-1", "--format=%s", "--end-of-options", commit, "--"});
}

std::optional<std::string> Git::file_at(const std::string& commit, const std::string& path) const {
  Finished shown = attempt({"cat-file", "--filters", "--end-of-options", commit + ":" + path});
  return shown.ok() ? std::optional(std::move(shown.out)) : std::nullopt;
}

Strings Git::tracked_files() const { return split(output({"ls-files", "-z"}), '\0'); }

Strings Git::modified_files() const {
  Strings paths = split(
      output({"status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all"}), '\0');
  for (std::string& path : paths) {
    path.erase(0, 3);
  }
  return paths;
}

Strings Git::untracked_files() const {
  return split(output({"ls-files", "-z", "--others", "--exclude-standard"}), '\0');
}

Strings Git::paths_between(const std::string& older, const std::string& newer) const {
  return older == newer ? Strings() : split(output({"diff-tree", "-r", "-z", "--name-only", older, newer, "--"}), '\0');
}

void Git::with_paths(Strings arguments, const Strings& paths) const {
  if (!paths.empty()) {
    arguments.insert(arguments.end(), {"--pathspec-from-file=-", "--pathspec-file-nul"});
    output(arguments, join(paths, std::string_view("\0", 1)));
  }
}

fs::path Git::directory() const {
  return fs::is_directory(root_ / ".git") ? root_ / ".git" : fs::path(line({"rev-parse", "--absolute-git-dir"}));
}

}  // namespace nightfix
