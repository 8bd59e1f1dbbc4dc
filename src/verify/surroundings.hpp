#pragma once

#include <map>
#include <optional>
#include <string>

#include "build/builder.hpp"

namespace nightfix {

/// What an agent must leave alone and git does not track: built, ignored and untracked files, git's own settings and
/// hooks, and Python's start-up files.
class UntrackedWatch {
 public:
  UntrackedWatch(const Checkout& checkout, Builder& builder);

  struct Found {
    Patch new_sources;     ///< Source files that git does not ignore. They are no longer in the work tree.
    Strings not_put_back;  ///< Changed, and too large to have been copied.
  };

  /// Run this first: a changed git setting could make any later git call run something.
  void put_back_git_settings();
  /// Nothing is deleted but build output and bytecode: the agent's versions move to the scratch folder.
  Found put_back_files();

 private:
  struct Watched {
    std::string identity;
    std::optional<fs::path> copy;
  };

  std::vector<fs::path> git_settings() const;
  std::vector<fs::path> untracked_files() const;
  /// False if the old bytes are gone.
  bool put_back(const fs::path& file);

  const Checkout& checkout_;
  Builder& builder_;
  std::vector<fs::path> git_directories_;
  TempDir copies_;
  fs::path aside_;
  std::map<fs::path, Watched> watched_;
};

/// A repository's HEAD, branches and index.
class RefsWatch {
 public:
  explicit RefsWatch(Git repository);

  /// Leaves the work tree alone, and keeps new commits under refs/nightfix/set-aside/. True if a ref had moved.
  bool put_back() const;

 private:
  std::map<std::string, std::string> branches() const;

  Git repository_;
  Position position_;
  std::map<std::string, std::string> branches_;
  fs::path index_;
  std::string index_bytes_;
  fs::file_time_type index_time_;
};

}  // namespace nightfix
