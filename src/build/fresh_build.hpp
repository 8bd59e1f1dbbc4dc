#pragma once

#include <string>

#include "checkout/checkout.hpp"
#include "checkout/snapshot.hpp"

namespace nightfix {

/// Proof that what is built matches the sources as they were when this was made. Only a Builder makes one.
class FreshBuild {
 public:
  const Checkout& checkout() const { return *checkout_; }
  /// For tests: the env file's, with private caches and without the variables that can fake a pass.
  const Environment& environment() const { return environment_; }
  /// Changes with every build that ran.
  const std::string& id() const { return id_; }
  const Snapshot& sources() const { return sources_; }
  /// Throws if a source changed since. Results count only if this holds after they were taken.
  void require_current() const;

 private:
  friend class Builder;
  FreshBuild(const Checkout& checkout, Environment environment, std::string id, Snapshot sources)
      : checkout_(&checkout), environment_(std::move(environment)), id_(std::move(id)), sources_(std::move(sources)) {}

  const Checkout* checkout_;
  Environment environment_;
  std::string id_;
  Snapshot sources_;
};

}  // namespace nightfix
