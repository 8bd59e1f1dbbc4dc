#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "runner/fork_server.hpp"

namespace nightfix {

/// The fork servers that are kept warm: one for each environment and list of imports in recent use.
class Servers {
 public:
  /// Starts one if need be. Servers of different `generation` have different hash seeds.
  ForkServer& get(const RunContext& context, const Environment& variables, const Strings& modules,
                  std::size_t generation);
  /// The one with the settings' imports and every device, if it is ready.
  ForkServer* find_plain(const RunContext& context);
  /// Gives up each one that these edits may have affected, or all if the edits are unknown.
  void retire_affected_by(const std::optional<Strings>& paths);
  void clear();
  /// Lets each go on with its start.
  void advance();
  std::vector<ProbeProcess*> processes();

 private:
  struct Entry {
    std::string key;
    ForkServer server;
  };

  std::list<Entry> entries_;  ///< The most recently used first.
  std::list<Entry> retired_;  ///< Ended while their successor starts, as a large process takes a while to exit.
};

}  // namespace nightfix
