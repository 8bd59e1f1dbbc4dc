#include "checkout/lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/orphans.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

/// A killed nightfix's watcher keeps the lock while it ends the children, which takes at most this long.
constexpr double kWatcherSeconds = 12;

/// A record lock belongs to one process, so it tells a living nightfix from a dead one's watcher.
bool claim_as_living_owner(const Descriptor& file) {
  struct flock range {};
  range.l_type = F_WRLCK;
  return ::fcntl(file.number(), F_SETLK, &range) == 0;
}

Descriptor open_lock_file(const fs::path& path) {
  std::error_code reported_by_open;
  fs::create_directories(path.parent_path(), reported_by_open);
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file.is_open()) {
    throw Error(fmt::format("cannot open {}: {}", path.string(), std::strerror(errno)),
                "Check the disk's free space, and that you may write to the git directory.");
  }
  return file;
}

}  // namespace

CheckoutLock::CheckoutLock(const Checkout& checkout) : file_(open_lock_file(checkout.state_dir() / "lock")) {
  const Descriptor children = open_lock_file(checkout.state_dir() / "children.lock");
  const bool is_owner = claim_as_living_owner(file_);
  for (const Stopwatch waited; !is_owner || ::flock(children.number(), LOCK_EX | LOCK_NB) != 0;) {
    if (!is_owner || waited.seconds() > kWatcherSeconds) {
      throw Error(fmt::format("another nightfix is at work in {}", checkout.root().string()),
                  "Wait for it or stop it; `nightfix status` shows how far it is.");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  guard_against_orphans(children.number());
  defer_interrupts();
}

}  // namespace nightfix
