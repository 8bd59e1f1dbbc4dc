#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runner/servers.hpp"

namespace nightfix {

/// In place of a lane's number, for a test that gets all the devices.
constexpr std::size_t kEveryLane = SIZE_MAX;

/// This machine's devices. A lane is one GPU or tile, or all the cores where the device is the CPU.
class Lanes {
 public:
  /// Counts the devices, through a server that tests with these variables will use.
  Lanes(const RunContext& context, Servers& servers, const Environment& variables);

  std::size_t count() const { return lanes_.size(); }
  /// Tests at a time.
  std::size_t slots(std::size_t lane) const { return lane == kEveryLane ? 1 : lanes_[lane].slots; }
  std::size_t all_slots() const;
  bool hides_devices(std::size_t lane) const { return lane != kEveryLane && !lanes_[lane].variables.empty(); }
  /// The variables, and the one that hides the other devices.
  Environment variables_on(std::size_t lane, Environment variables) const;
  /// The working lane with the least load. Nothing if the devices that are needed are lost.
  std::optional<std::size_t> choose(bool needs_every_device, const std::function<std::size_t(std::size_t)>& load) const;
  /// Why the lane is known to be lost. Empty if it is not.
  std::string fault(std::size_t lane) const;
  /// Runs a small kernel there, in a new process.
  void check(std::size_t lane, const Environment& variables);

 private:
  struct Lane {
    Environment variables{};
    std::size_t slots = 1;
    std::string fault{};
  };

  DeviceCheck checked(const Environment& variables, bool anew);

  const RunContext& context_;
  Servers& servers_;
  std::vector<Lane> lanes_;
};

std::size_t usable_cores();
/// What test processes may take in all: the setting, else most of what the system and the cgroup have free.
std::size_t memory_budget_kib(const Settings& settings);

}  // namespace nightfix
