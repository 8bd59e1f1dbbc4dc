#pragma once

#include <optional>
#include <string>
#include <utility>

#include "util/process.hpp"

namespace nightfix {

/// Where a repository's HEAD is. The branch is empty when it is detached.
struct Position {
  std::string branch;
  std::string commit;

  bool operator==(const Position&) const = default;
};

/// One repository, through the `git` program. Paths are relative to its root and never patterns,
/// unless a call passes --no-literal-pathspecs first.
class Git {
 public:
  explicit Git(fs::path root) : root_(std::move(root)) {}
  /// The repository whose work tree holds `folder`.
  static std::optional<Git> containing(const fs::path& folder);

  const fs::path& root() const { return root_; }

  Command command(const Strings& arguments) const;
  Finished attempt(const Strings& arguments, std::string input = "") const;
  /// Standard output, as it is. Throws if git fails.
  std::string output(const Strings& arguments, std::string input = "") const;
  /// Standard output without its final newline.
  std::string line(const Strings& arguments) const;

  /// The full hash of the commit that `revision` names. Any text is safe to pass.
  std::optional<std::string> resolve(const std::string& revision) const;
  std::string head() const;
  /// Empty when HEAD is detached.
  std::string branch() const;
  Position position() const { return {branch(), head()}; }
  bool is_ancestor(const std::string& ancestor, const std::string& descendant) const;
  std::string subject(const std::string& commit) const;
  /// Its hash, subject and diff, for a reader.
  std::string show(const std::string& commit) const;
  /// The file's bytes as a checkout of that commit would write them.
  std::optional<std::string> file_at(const std::string& commit, const std::string& path) const;
  Strings tracked_files() const;
  /// Tracked files whose staged or working bytes differ from HEAD's. A submodule at another commit is not one.
  Strings modified_files() const;
  Strings untracked_files() const;
  /// The paths that differ between two commits or trees.
  Strings paths_between(const std::string& older, const std::string& newer) const;
  /// Runs a git command that takes paths, of which there may be very many. Does nothing if there are none.
  void with_paths(Strings arguments, const Strings& paths) const;
  /// The git directory of this work tree.
  fs::path directory() const;

 private:
  /// As `output`, but asked only once if the objects are named by full hashes, whose meaning never changes.
  std::string output_about(const Strings& objects, const Strings& arguments) const;

  fs::path root_;
};

/// A hash cut for display.
inline std::string short_hash(const std::string& hash) { return hash.substr(0, 10); }

}  // namespace nightfix
