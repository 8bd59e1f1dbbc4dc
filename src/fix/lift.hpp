#pragma once

#include "fix/offer.hpp"
#include "source/marker.hpp"

namespace nightfix {

/// From whom a marker is to be lifted.
struct Lifting {
  std::string device{};  ///< Empty in a project without devices.
  /// The devices on which a marker that names none must go on acting.
  Strings other_devices{};
  bool is_device_test = false;        ///< Instantiated once for each device.
  std::vector<Case> still_failing{};  ///< Tests on `device` that keep the marker.
  /// Set if the marker is in a set that other defs go on using: the defs that are to do without it.
  std::vector<Node> only_for_defs{};
  /// `still_failing` is a guess by dtype, which holds for the marker's other defs too.
  bool stands_for_all_defs = false;
};

/// The edit that takes the marker off that device and leaves it on all others, or why there is none.
tl::expected<Mend, std::string> lift(const Marker& marker, const Lifting& lifting);

/// The edit that puts a lifted marker back on the tests that still need it.
tl::expected<void, std::string> keep_for_failing(const Marker& marker, const Lifting& lifting, bool is_whole,
                                                 Rewrite& rewrite);

/// The test files, besides those of the reported tests, whose tests a marker in an OpInfo can hide.
Strings files_under(SourceTree& tree, const Marker& marker);

}  // namespace nightfix
