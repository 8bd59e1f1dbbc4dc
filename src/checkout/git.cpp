#include "checkout/git.hpp"

#include <fmt/format.h>

#include <set>

#include "util/error.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

bool is_full_hash(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// HEAD from its own file and its branch's. Nothing for a packed branch or a linked worktree.
std::optional<Position> loose_position(const fs::path& directory) {
  const auto line_in = [&](const std::string& name) {
    return fs::is_symlink(directory / name) ? "" : first_line(read_file_if_present(directory / name).value_or(""));
  };
  constexpr std::string_view kOnBranch = "ref: refs/heads/";
  Position position{"", line_in("HEAD")};
  if (position.commit.starts_with(kOnBranch)) {
    position.branch = position.commit.substr(kOnBranch.size());
    position.commit = line_in("refs/heads/" + position.branch);
  }
  return is_full_hash(position.commit) ? std::optional(position) : std::nullopt;
}

}  // namespace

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
  return {.argv = argv, .cwd = root_, .environment = environment, .activity = "git"};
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

std::string Git::output_about(const Strings& objects, const Strings& arguments) const {
  static std::map<std::pair<fs::path, Strings>, std::string> answers;
  if (!std::ranges::all_of(objects, is_full_hash)) {
    return output(arguments);
  }
  const auto known = answers.find({root_, arguments});
  return known != answers.end() ? known->second : answers[{root_, arguments}] = output(arguments);
}

std::optional<std::string> Git::resolve(const std::string& revision) const {
  static std::set<std::pair<fs::path, std::string>> known_commits;
  if (known_commits.contains({root_, revision})) {
    return revision;
  }
  const Finished found = attempt({"rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}"});
  return found.ok() ? std::optional(known_commits.emplace(root_, first_line(found.out)).first->second) : std::nullopt;
}

std::string Git::head() const {
  if (const auto position = loose_position(root_ / ".git")) {
    return position->commit;
  }
  if (const auto commit = resolve("HEAD")) {
    return *commit;
  }
  throw Error(fmt::format("the repository at {} has no commit yet", root_.string()),
              "Commit or check out something first.");
}

std::string Git::branch() const {
  const auto position = loose_position(root_ / ".git");
  return position ? position->branch : line({"branch", "--show-current"});
}

bool Git::is_ancestor(const std::string& ancestor, const std::string& descendant) const {
  return attempt({"merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant}).ok();
}

std::string Git::subject(const std::string& commit) const {
  return first_line(output_about({commit}, {"log", "-1", "--format=%s", "--end-of-options", commit, "--"}));
}

std::string Git::show(const std::string& commit) const {
  return attempt({"show", "--no-ext-diff", "--no-textconv", "--first-parent", "--stat", "--patch", "--format=%H%n%s",
                  commit, "--"})
      .out;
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
  const Strings arguments{"diff-tree", "-r", "-z", "--name-only", older, newer, "--"};
  return older == newer ? Strings() : split(output_about({older, newer}, arguments), '\0');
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
