#include "util/interrupt.hpp"

#include <atomic>
#include <csignal>

#include "util/error.hpp"

namespace nightfix {
namespace {

std::atomic<bool> interrupt_pending = false;

}  // namespace

void defer_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // A run started under nohup must go on ignoring the hang-up.
    if (std::signal(number, [](int) { interrupt_pending = true; }) == SIG_IGN && number == SIGHUP) {
      std::signal(number, SIG_IGN);
    }
  }
}

void throw_if_interrupted() {
  if (interrupt_pending.exchange(false)) {
    throw Interrupted();
  }
}

}  // namespace nightfix
