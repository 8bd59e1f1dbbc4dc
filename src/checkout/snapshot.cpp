#include "checkout/snapshot.hpp"

#include <set>

#include "util/error.hpp"
#include "util/file_watch.hpp"

namespace nightfix {
namespace {

/// Writes the working bytes as a tree through a copy of the index, so that the user's index is untouched.
std::string working_tree(const Git& repository) {
  const fs::path index = repository.directory() / "index";
  const fs::path copy = fs::path(index) += ".nightfix";
  fs::remove(fs::path(copy) += ".lock");
  // Git rereads files as new as the index, which is how it notices an edit within the same second.
  const auto written = fs::last_write_time(index);
  write_file(copy, read_file(index));
  fs::last_write_time(copy, written);
  const auto with_copy = [&](const Strings& arguments) {
    Command command = repository.command(arguments);
    (*command.environment)["GIT_INDEX_FILE"] = copy.string();
    const Finished finished = run(command);
    if (!finished.ok()) {
      throw Error("cannot record the sources in " + repository.root().string() + ": " + std::string(trim(finished.err)),
                  "Mend what git reports, then run the command again.");
    }
    return first_line(finished.out);
  };
  with_copy({"-c", "core.ignoreStat=false", "-c", "core.safecrlf=false", "add", "--update"});
  std::string tree = with_copy({"write-tree", "--missing-ok"});
  fs::remove(copy);
  return tree;
}

std::string submodule_edits(const Git& repository) {
  return repository.output(
      {"submodule", "foreach", "--quiet", "--recursive", "git --no-optional-locks diff-index -p HEAD"});
}

/// One repository's part of a snapshot, and what shows that it still holds.
struct RepositorySources {
  std::string tree;
  std::map<std::string, std::string> others;
  FileWatch watch;
};

RepositorySources read_sources(const Git& repository, ChangeTime started) {
  RepositorySources sources{working_tree(repository), {}, {}};
  const std::string root = repository.root();
  Strings watched{root, repository.directory() / "index"};
  std::set<std::string, std::less<>> folders;
  const auto note = [&](const std::string& listed) {
    // The tag is "?" for an untracked file, and not "H" for a tracked one whose edits git was told to overlook.
    const std::string path = listed.substr(2);
    const bool is_outside_tree = listed[0] == '?' ? is_source_file(path) : listed[0] != 'H';
    if (is_outside_tree) {
      sources.others[path] = digest(read_file_if_present(root + "/" + path).value_or(""));
    }
    if (is_outside_tree || listed[0] != '?') {
      watched.push_back(root + "/" + path);
    }
    for (auto end = path.rfind('/');
         end != std::string::npos && !folders.contains(std::string_view(path).substr(0, end));
         end = path.rfind('/', end - 1)) {
      watched.push_back(root + "/" + *folders.insert(path.substr(0, end)).first);
    }
  };
  std::ranges::for_each(split(repository.output({"ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard",
                                                 "--exclude=/agent_space"}),
                              '\0'),
                        note);
  if (fs::exists(repository.root() / ".gitmodules")) {
    sources.others[".gitmodules"] = digest(submodule_edits(repository));
    for (const std::string& path : split(repository.output({"ls-files", "-z", "--recurse-submodules"}), '\0')) {
      note("H " + path);
    }
    for (const std::string& directory : lines_of(repository.output(
             {"submodule", "foreach", "--quiet", "--recursive", "git rev-parse --absolute-git-dir"}))) {
      watched.push_back(directory);
    }
  }
  sources.watch = FileWatch(watched, started);
  return sources;
}

}  // namespace

bool is_source_file(const std::string& path) {
  static const Strings kSourcePatterns{"*.c",     "*.cc", "*.cpp",  "*.cxx",           "*.h",  "*.hh",  "*.hpp",
                                       "*.inl",   "*.cu", "*.cuh",  "*.hip",           "*.py", "*.pyx", "*.rs",
                                       "*.cmake", "*.in", "*.yaml", "*CMakeLists.txt", "*.pth"};
  return matches_any(path, kSourcePatterns);
}

std::string Snapshot::digest() const {
  std::string all = tree + nested_tree;
  for (const auto& [path, bytes] : others) {
    all += path + bytes;
  }
  return nightfix::digest(all);
}

Snapshot take_snapshot(const Checkout& checkout) {
  // A run asks dozens of times, and mostly nothing has changed.
  static std::map<fs::path, RepositorySources> last_read;
  Snapshot snapshot;
  for (const auto& [repository, prefix] : checkout.repositories()) {
    RepositorySources& sources = last_read[repository.root()];
    if (!sources.watch.is_unchanged()) {
      sources = read_sources(repository, file_clock_now(checkout.state_dir()));
    }
    (prefix.empty() ? snapshot.tree : snapshot.nested_tree) = sources.tree;
    for (const auto& [path, bytes] : sources.others) {
      snapshot.others[prefix + path] = bytes;
    }
  }
  return snapshot;
}

std::optional<Strings> paths_changed(const Checkout& checkout, const Snapshot& older, const Snapshot& newer) {
  if (older.nested_tree.empty() != newer.nested_tree.empty()) {
    return std::nullopt;
  }
  Strings paths;
  for (const auto& [repository, prefix] : checkout.repositories()) {
    const auto tree = prefix.empty() ? &Snapshot::tree : &Snapshot::nested_tree;
    try {
      for (const std::string& path : repository.paths_between(older.*tree, newer.*tree)) {
        paths.push_back(prefix + path);
      }
    } catch (const Error&) {
      return std::nullopt;
    }
  }
  std::vector<std::pair<std::string, std::string>> differing;
  std::ranges::set_symmetric_difference(older.others, newer.others, std::back_inserter(differing));
  for (const auto& [path, bytes] : differing) {
    add_once(paths, path);
  }
  return paths;
}

}  // namespace nightfix
