#include "util/file_watch.hpp"

#include <sys/stat.h>

namespace nightfix {

ChangeTime change_time(const std::string& path) {
  struct stat status {};
  ::lstat(path.c_str(), &status);
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

ChangeTime file_clock_now(const fs::path& folder) {
  write_file(folder / "clock", "");
  return change_time(folder / "clock");
}

FileWatch::FileWatch(const Strings& paths, ChangeTime since) : is_reliable_(true) {
  for (const std::string& path : paths) {
    is_reliable_ &= times_.emplace_back(path, change_time(path)).second < since;
  }
}

bool FileWatch::is_unchanged() const {
  return is_reliable_ &&
         std::ranges::all_of(times_, [](const auto& entry) { return change_time(entry.first) == entry.second; });
}

}  // namespace nightfix
