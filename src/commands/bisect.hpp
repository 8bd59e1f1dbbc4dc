#pragma once

#include "commands/command.hpp"
#include "workflow/bisect.hpp"

namespace nightfix {

/// The status is 1 unless every test has a culprit.
Reply bisect_reply(const Bisection& done);

}  // namespace nightfix
