#include "util/orphans.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>
#include <vector>

#include "util/files.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

/// Long enough for ninja and git to remove half-written files and locks.
constexpr double kGraceSeconds = 2;
constexpr double kGiveUpSeconds = 10;

int watcher_pipe = -1;

struct ProcessRow {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t session = 0;
};

std::vector<ProcessRow> living_processes() {
  std::vector<ProcessRow> rows;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
    ProcessRow row{.pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10))};
    std::string line;
    if (row.pid > 0 && std::getline(std::ifstream(entry.path() / "stat"), line)) {
      std::istringstream fields(line.substr(line.rfind(')') + 1));
      char state = 0;
      pid_t group = 0;
      if (fields >> state >> row.parent >> group >> row.session && state != 'Z') {
        rows.push_back(row);
      }
    }
  }
  return rows;
}

/// Adds descendants to `family`, which remembers them after their parents die. Returns those alive.
std::set<pid_t> living_members(std::set<pid_t>& family) {
  const std::vector<ProcessRow> rows = living_processes();
  std::set<pid_t> alive;
  for (bool grew = true; grew;) {
    grew = false;
    for (const ProcessRow& row : rows) {
      if (family.contains(row.pid) || family.contains(row.parent) || family.contains(row.session)) {
        family.insert(row.pid);
        grew |= alive.insert(row.pid).second;
      }
    }
  }
  return alive;
}

void tell_watcher(pid_t message) {
  if (watcher_pipe >= 0 && ::write(watcher_pipe, &message, sizeof message) < 0) {
    watcher_pipe = -1;
  }
}

[[noreturn]] void watch_children(int pipe, int held_descriptor) {
  ::setsid();
  // Whoever reads nightfix's output must not wait for the watcher.
  for (int number = 0; number < 1024; ++number) {
    if (number != pipe && number != held_descriptor) {
      ::close(number);
    }
  }
  std::set<pid_t> children;
  for (pid_t message = 0; ::read(pipe, &message, sizeof message) == sizeof message;) {
    if (message > 0) {
      children.insert(message);
    } else {
      children.erase(-message);
    }
  }
  if (!children.empty()) {
    end_process_trees(children);
  }
  ::_exit(0);
}

}  // namespace

void end_process_trees(const std::set<pid_t>& leaders) {
  std::set<pid_t> family = leaders;
  std::set<pid_t> asked;
  for (const Stopwatch clock; clock.seconds() < kGiveUpSeconds;) {
    const std::set<pid_t> alive = living_members(family);
    if (alive.empty()) {
      return;
    }
    for (const pid_t pid : alive) {
      if (clock.seconds() > kGraceSeconds) {
        ::kill(pid, SIGKILL);
      } else if (asked.insert(pid).second) {
        ::kill(pid, SIGTERM);
      }
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

void guard_against_orphans(int held_descriptor) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    return;
  }
  if (::fork() == 0) {
    watch_children(ends[0], held_descriptor);
  }
  ::close(ends[0]);
  watcher_pipe = ends[1];
}

void announce_child(pid_t pid) { tell_watcher(pid); }

void forget_child(pid_t pid) { tell_watcher(-pid); }

}  // namespace nightfix
