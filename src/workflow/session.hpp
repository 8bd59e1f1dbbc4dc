#pragma once

#include "build/builder.hpp"
#include "checkout/lock.hpp"
#include "checkout/workspace.hpp"
#include "runner/runner.hpp"

namespace nightfix {

/// All that a command needs to build in, test or change a checkout. Opening one takes the lock and puts back what a
/// killed nightfix left half done.
struct Session {
  explicit Session(Checkout opened, BuildOptions options = {})
      : checkout(std::move(opened)),
        lock(checkout),
        journal(checkout.state_dir()),
        workspace(checkout, journal),
        builder(checkout, journal, workspace, options),
        runner(checkout) {
    workspace.recover();
  }

  Checkout checkout;
  CheckoutLock lock;
  Journal journal;
  Workspace workspace;
  Builder builder;
  Runner runner;
};

}  // namespace nightfix
