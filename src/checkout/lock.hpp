#pragma once

#include "checkout/checkout.hpp"

namespace nightfix {

/// The right to build in and change a checkout. While it is held Ctrl-C is orderly, and no child outlives nightfix.
class CheckoutLock {
 public:
  /// Throws if another nightfix holds it.
  explicit CheckoutLock(const Checkout& checkout);

 private:
  Descriptor file_;
};

}  // namespace nightfix
