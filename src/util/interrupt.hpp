#pragma once

namespace nightfix {

/// From now on Ctrl-C, SIGTERM and SIGHUP only raise a flag, so that the work in hand can be put back.
void defer_interrupts();
/// Throws Interrupted, once for each signal. Every wait calls this a few times a second.
void throw_if_interrupted();

}  // namespace nightfix
