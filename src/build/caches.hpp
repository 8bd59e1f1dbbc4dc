#pragma once

#include <optional>
#include <string>

#include "build/stamp.hpp"
#include "checkout/checkout.hpp"
#include "checkout/journal.hpp"
#include "checkout/snapshot.hpp"

namespace nightfix {

/// Keeps caches from masking an edit, without touching those that other jobs share.
class PrivateCaches {
 public:
  explicit PrivateCaches(Journal& journal) : journal_(journal) {}

  /// The environment for tests. Its temporary and cache folders are private, and emptied whenever the build or the
  /// sources change; stale bytecode is removed then too.
  Environment prepare(const Checkout& checkout, Environment environment, const BuildStamp& build,
                      const Snapshot& sources);

 private:
  Journal& journal_;
  std::optional<TempDir> folder_;
  std::string build_id_;
  std::optional<Snapshot> sources_;
};

}  // namespace nightfix
