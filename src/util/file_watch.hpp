#pragma once

#include <ctime>
#include <utility>
#include <vector>

#include "util/files.hpp"
#include "util/text.hpp"

namespace nightfix {

/// A change time as seconds and nanoseconds. Unlike a modification time it cannot be set back.
using ChangeTime = std::pair<std::time_t, long>;

/// Zero if there is no such file.
ChangeTime change_time(const std::string& path);
/// The time by the clock that stamps files in `folder`, which on a network drive is not this machine's.
ChangeTime file_clock_now(const fs::path& folder);

/// Tells, with one stat a path, that none of some files and folders has changed.
class FileWatch {
 public:
  FileWatch() = default;
  /// `since` was read from the file clock before anything was learned from those paths.
  FileWatch(const Strings& paths, ChangeTime since);

  /// Never holds if a path changed at or after `since`, as a second change in the same tick would not show.
  bool is_unchanged() const;

 private:
  bool is_reliable_ = false;
  std::vector<std::pair<std::string, ChangeTime>> times_;
};

}  // namespace nightfix
