#pragma once

#include <optional>
#include <string>

#include "checkout/git.hpp"
#include "checkout/settings.hpp"

namespace nightfix {

/// A path as the repository that tracks it knows it.
struct OwnedPath {
  Git repository;
  std::string path;
  bool is_nested = false;
};

/// A work tree with its settings and its nested repository. Throughout nightfix a path is relative
/// to this root, for files of the nested repository too.
class Checkout {
 public:
  /// Nothing if `folder` is in no git work tree. Settings come from `config`, else nightfix.toml in the
  /// root, else those that `init` remembered.
  static std::optional<Checkout> find(const fs::path& folder, const std::optional<fs::path>& config = {});
  /// The same, but throws.
  static Checkout open(const fs::path& folder, const std::optional<fs::path>& config = {});

  const fs::path& root() const { return git.root(); }
  /// torch-xpu-ops, once a build has cloned it.
  std::optional<Git> nested() const;
  /// Each repository there is, with the prefix that turns its paths into the checkout's.
  std::vector<std::pair<Git, std::string>> repositories() const;
  OwnedPath owner_of(const std::string& path) const;
  /// The files of both repositories.
  Strings tracked_files() const;
  /// The trunk setting, else the remote's default branch, else a local main or master. Empty if there is none.
  std::string trunk() const;

  /// For the journal and the like: inside the git directory, where no clean reaches.
  const fs::path& state_dir() const { return state_dir_; }
  fs::path remembered_settings_file() const { return state_dir_ / "settings.toml"; }
  /// Makes these settings the ones that later commands use while nightfix has that commit checked out, whatever
  /// nightfix.toml it holds. An edit to that file, or a branch of the user's, ends this.
  void hold_settings_at(const std::string& commit) const;
  /// agent_space/nightfix, for logs, briefs and summaries. Makes it, and makes git ignore it.
  fs::path scratch_dir() const;

  /// nightfix's environment after sourcing the env file, which happens once.
  const Environment& environment() const;
  std::optional<fs::path> env_file() const;
  /// The interpreter that builds and tests use.
  fs::path python() const;
  /// A command from the settings, to run in the root with that environment. `{python}` becomes the interpreter.
  Command command(Strings argv) const;

  Git git;
  Settings settings;

 private:
  Checkout(Git repository, const std::optional<fs::path>& config);
  fs::path held_settings_file(const std::optional<std::string>& checked_out_text) const;

  fs::path state_dir_;
  std::optional<std::string> own_settings_text_;  ///< Set if the settings came from a file that a checkout can change.
  mutable std::optional<Environment> environment_;
};

}  // namespace nightfix
