#pragma once

#include <optional>
#include <vector>

#include "util/files.hpp"
#include "util/text.hpp"

namespace nightfix {

/// Unlike a modification time it cannot be set back.
using ChangeTime = fs::file_time_type;

/// The start of 1970 if there is no such file.
ChangeTime change_time(const std::string& path);
/// The time by the clock that stamps files in `folder`, which on a network drive is not this machine's.
ChangeTime file_clock_now(const fs::path& folder);

/// Tells, with one stat a path, which of some files and folders have changed.
/// Each `now` is read from the file clock before anything is learned from those paths.
class FileWatch {
 public:
  /// Replaces the absolute paths that are watched. Those that stay keep their last look.
  void watch(Strings paths, ChangeTime now);
  /// Those that changed since the last look, or in its very tick, as a second change in that tick would not show.
  Strings changes(ChangeTime now);

 private:
  Strings paths_;                                 ///< Sorted.
  std::vector<std::optional<ChangeTime>> times_;  ///< Unset where the time is too recent to prove anything.
};

}  // namespace nightfix
