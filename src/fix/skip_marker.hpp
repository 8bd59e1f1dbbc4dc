#pragma once

#include "fix/offer.hpp"

namespace nightfix {

/// The marker that skips those tests of one def on their device. Nothing if each spelling would skip others too.
std::optional<Mend> skip_marker_for(const Problem& problem, std::vector<Case> tests, std::string reason);

}  // namespace nightfix
