#pragma once

#include <map>
#include <set>
#include <string>

#include "checkout/git.hpp"
#include "util/file_watch.hpp"

namespace nightfix {

/// Whether a build or an import may pick the file up by its name alone.
bool is_source_file(const std::string& path);

/// One repository's part of a snapshot. A run asks dozens of times, so git is asked only about what has changed.
class RepositorySources {
 public:
  /// `now` is the file clock's time. If this throws, the object must be dropped.
  void refresh(const Git& repository, ChangeTime now);

  /// A git tree of the tracked files' working bytes.
  const std::string& tree() const { return tree_; }
  /// Digests of what the tree leaves out, by path.
  std::map<std::string, std::string> others() const;

 private:
  /// Whether one of the folders holds other names than at its last change.
  bool note_names(const Strings& folders);
  void list_files(const Git& repository, ChangeTime now);
  void read_submodules(const Git& repository, ChangeTime now);

  std::string tree_;
  std::map<std::string, std::string> outside_tree_;
  std::string submodule_edits_;               ///< A digest; empty if there are no submodules.
  std::map<std::string, std::string> names_;  ///< A digest for each folder that has changed.
  std::set<std::string> shaping_the_list_;    ///< Files whose change is more than an edit of the tree.
  FileWatch files_;
  FileWatch folders_;
  FileWatch submodules_;
};

}  // namespace nightfix
