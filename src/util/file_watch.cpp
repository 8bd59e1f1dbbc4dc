#include "util/file_watch.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <future>
#include <thread>

namespace nightfix {
namespace {

/// Fewer are done before another core has woken.
constexpr std::size_t kLeastPathsAThread = 4000;

std::vector<ChangeTime> change_times(const Strings& paths) {
  static const std::size_t kThreads = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  const std::size_t share = std::max(kLeastPathsAThread, (paths.size() + kThreads - 1) / kThreads);
  std::vector<ChangeTime> times(paths.size());
  const auto read_share = [&](std::size_t start) {
    for (std::size_t index = start; index < std::min(start + share, paths.size()); ++index) {
      times[index] = change_time(paths[index]);
    }
  };
  std::vector<std::future<void>> others;
  for (std::size_t start = share; start < paths.size(); start += share) {
    others.push_back(std::async(read_share, start));
  }
  read_share(0);
  std::ranges::for_each(others, &std::future<void>::get);
  return times;
}

std::optional<ChangeTime> if_before(ChangeTime time, ChangeTime now) {
  return time < now ? std::optional(time) : std::nullopt;
}

}  // namespace

ChangeTime change_time(const std::string& path) {
  using namespace std::chrono;
  struct stat status {};
  ::lstat(path.c_str(), &status);
  return file_clock::from_sys(sys_seconds(seconds(status.st_ctim.tv_sec)) + nanoseconds(status.st_ctim.tv_nsec));
}

ChangeTime file_clock_now(const fs::path& folder) {
  const fs::path clock = folder / "clock";
  const auto stamp = [&] {
    if (::utimensat(AT_FDCWD, clock.c_str(), nullptr, 0) != 0) {
      write_file(clock, "");
    }
    return change_time(clock);
  };
  // From Linux 6.13 on, a second stamp within one tick gets a finer time, which is after every earlier edit's.
  stamp();
  return stamp();
}

void FileWatch::watch(Strings paths, ChangeTime now) {
  std::ranges::sort(paths);
  std::vector<std::optional<ChangeTime>> times;
  std::size_t known = 0;
  for (const std::string& path : paths) {
    while (known < paths_.size() && paths_[known] < path) {
      ++known;
    }
    times.push_back(known < paths_.size() && paths_[known] == path ? times_[known] : if_before(change_time(path), now));
  }
  paths_ = std::move(paths);
  times_ = std::move(times);
}

Strings FileWatch::changes(ChangeTime now) {
  const std::vector<ChangeTime> times = change_times(paths_);
  Strings changed;
  for (std::size_t index = 0; index < paths_.size(); ++index) {
    if (std::exchange(times_[index], if_before(times[index], now)) != times[index]) {
      changed.push_back(paths_[index]);
    }
  }
  return changed;
}

}  // namespace nightfix
