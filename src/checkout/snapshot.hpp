#pragma once

#include <map>
#include <optional>
#include <string>

#include "checkout/checkout.hpp"

namespace nightfix {

/// The exact sources in both repositories at one moment, committed or not.
struct Snapshot {
  std::string tree;         ///< A git tree of the tracked files' working bytes.
  std::string nested_tree;  ///< Empty if there is no nested repository.
  /// Digests of what those trees leave out: untracked source files, and edits inside submodules.
  std::map<std::string, std::string> others;

  bool operator==(const Snapshot&) const = default;
  std::string digest() const;
};

/// Needs the checkout's lock.
Snapshot take_snapshot(const Checkout& checkout);
/// The paths that differ. Nothing if git no longer has the older trees.
std::optional<Strings> paths_changed(const Checkout& checkout, const Snapshot& older, const Snapshot& newer);

}  // namespace nightfix
