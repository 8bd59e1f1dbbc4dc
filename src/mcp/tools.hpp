#pragma once

#include <string>
#include <vector>

#include "commands/command.hpp"

namespace nightfix {

/// The commands as tools, with `wait` and `cancel` for those that outlive their call.
class Tools {
 public:
  /// `granted` is what the server was started with. It applies to every call.
  Tools(std::vector<CommandSpec> commands, Arguments granted);

  const Json& list() const { return list_; }
  Strings names() const;
  /// Throws Error unless the arguments fit that tool's schema.
  void check(const std::string& name, const Json& arguments) const;
  /// The process that performs a checked call of one of the commands.
  Command command_for(const std::string& name, const Json& arguments) const;

 private:
  std::vector<CommandSpec> commands_;
  Arguments granted_;
  Json list_;
};

/// How long a call with these checked arguments waits for its job.
double seconds_to_wait(const Json& arguments);

}  // namespace nightfix
