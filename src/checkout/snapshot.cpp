#include "checkout/snapshot.hpp"

#include "checkout/repository_sources.hpp"
#include "util/error.hpp"

namespace nightfix {

std::string Snapshot::digest() const {
  std::string all = tree + nested_tree;
  for (const auto& [path, bytes] : others) {
    all += path + bytes;
  }
  return nightfix::digest(all);
}

Snapshot take_snapshot(const Checkout& checkout) {
  static std::map<fs::path, RepositorySources> last_read;
  const ChangeTime now = file_clock_now(checkout.state_dir());
  Snapshot snapshot;
  for (const auto& [repository, prefix] : checkout.repositories()) {
    RepositorySources sources = std::exchange(last_read[repository.root()], {});
    sources.refresh(repository, now);
    (prefix.empty() ? snapshot.tree : snapshot.nested_tree) = sources.tree();
    for (const auto& [path, bytes] : sources.others()) {
      snapshot.others[prefix + path] = bytes;
    }
    last_read[repository.root()] = std::move(sources);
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
  for (const std::string& path : differing_keys(older.others, newer.others)) {
    add_once(paths, path);
  }
  return paths;
}

}  // namespace nightfix
