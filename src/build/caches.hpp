#pragma once

#include <optional>
#include <string>

#include "checkout/checkout.hpp"
#include "checkout/journal.hpp"

namespace nightfix {

/// Keeps caches from masking an edit, without touching those that other jobs share.
class PrivateCaches {
 public:
  explicit PrivateCaches(Journal& journal) : journal_(journal) {}

  /// The environment for tests. Its temporary and cache folders are private, and emptied whenever `sources`
  /// changes; stale bytecode is removed then too.
  Environment prepare(const Checkout& checkout, Environment environment, const std::string& sources);

 private:
  Journal& journal_;
  std::optional<TempDir> folder_;
  std::string sources_;
};

}  // namespace nightfix
