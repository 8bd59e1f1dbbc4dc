#include "checkout/snapshot.hpp"

#include "util/error.hpp"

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
  Snapshot snapshot;
  for (const auto& [repository, prefix] : checkout.repositories()) {
    (prefix.empty() ? snapshot.tree : snapshot.nested_tree) = working_tree(repository);
    for (const std::string& path : repository.untracked_files()) {
      if (is_source_file(path) && !path.starts_with("agent_space/")) {
        snapshot.others[prefix + path] = digest(read_file_if_present(repository.root() / path).value_or(""));
      }
    }
  }
  if (fs::exists(checkout.root() / ".gitmodules")) {
    snapshot.others[".gitmodules"] = digest(submodule_edits(checkout.git));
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
