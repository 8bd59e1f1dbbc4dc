#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/history.hpp"

namespace nightfix {

/// Turns the lines of `git diff-tree --stdin -p` into each commit's edits.
class DiffReader {
 public:
  /// Gives the place for a commit's edits, or null if the text is no commit that was asked for.
  using EditsOf = std::function<std::vector<FileEdit>*(const std::string& commit)>;

  DiffReader(std::string path_prefix, EditsOf edits_of)
      : path_prefix_(std::move(path_prefix)), edits_of_(std::move(edits_of)) {}

  void read(std::string_view line);

 private:
  void read_header(std::string_view line, FileEdit& edit);
  void read_hunk_line(std::string_view line, FileEdit& edit);

  std::string path_prefix_;
  EditsOf edits_of_;
  std::vector<FileEdit>* edits_ = nullptr;
  bool in_hunk_ = false;
  std::string scope_;
  bool in_decorators_ = false;
  std::optional<DecoratorEdit> changed_decorators_;  ///< Of the def that is yet to come.
};

}  // namespace nightfix
