#pragma once

#include <string>
#include <vector>

#include "checkout/checkout.hpp"
#include "util/names.hpp"

namespace nightfix {

enum class Health { ok, warning, failed };
constexpr auto names_of(Health /*unused*/) { return std::array{"ok", "warning", "failed"}; }

struct Check {
  std::string name;
  Health health = Health::ok;
  std::string detail{};
  std::string remedy{};  ///< Empty when it is ok.
};

/// Everything that a build and a run need. Changes nothing.
std::vector<Check> examine(const Checkout& checkout);
/// That `torch` is this checkout's, and that a kernel runs on the device. Empty where there is no PyTorch.
std::vector<Check> examine_built_torch(const Checkout& checkout);
/// Throws for the first check that failed.
void require_health(const std::vector<Check>& checks);
/// The quick checks, so that no hour-long build ends in a missing linter or a missing git identity.
void require_ready(const Checkout& checkout);
/// Those of them that a build alone needs.
void require_buildable(const Checkout& checkout);

}  // namespace nightfix
