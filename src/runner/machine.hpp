#pragma once

#include <string>
#include <vector>

#include "runner/fork_server.hpp"

namespace nightfix {

/// A GPU or tile, or all the cores where the device is the CPU.
struct Lane {
  Environment variables{};  ///< Hides the other devices.
  std::size_t slots = 1;    ///< Tests at a time.
  std::string fault{};      ///< Why it is lost.
};

std::vector<Lane> plan_lanes(const RunContext& context, const DeviceCheck& devices);
std::size_t usable_cores();
/// What test processes may take in all: the setting, else most of what the system and the cgroup have free.
std::size_t memory_budget_kib(const Settings& settings);

}  // namespace nightfix
