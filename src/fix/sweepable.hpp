#pragma once

#include "fix/lift.hpp"

namespace nightfix {

/// The skips and xfails for the checkout's device that lie in those files, or that hide their tests from elsewhere.
std::vector<const Marker*> markers_to_sweep(SourceTree& tree, const Strings& files);
/// The device whose markers in that file are swept; empty in a project without devices.
std::string device_swept(SourceTree& tree, const std::string& file);
/// Why a run on this machine cannot show that the marker is stale; empty if it can.
std::string reason_to_leave(SourceTree& tree, const Marker& marker);
/// The test files that can hold its tests.
Strings files_hidden_by(SourceTree& tree, const Marker& marker);
/// Text by which it can be found again after other edits to its file.
std::string identity_of(const Marker& marker);

}  // namespace nightfix
