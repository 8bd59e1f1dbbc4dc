#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace nightfix {

/// Bad input, a refusal, or a broken build or environment. Ends a command with exit status 2.
class Error : public std::runtime_error {
 public:
  Error(const std::string& cause, std::string next_step)
      : std::runtime_error(cause), next_step_(std::move(next_step)) {}

  const std::string& next_step() const { return next_step_; }

 private:
  std::string next_step_;
};

/// Ctrl-C or SIGTERM. Not an Error, so that code which tolerates a failed step cannot swallow it.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace nightfix
