#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "checkout/snapshot.hpp"
#include "util/file_watch.hpp"
#include "util/json.hpp"

namespace nightfix {

/// What the last build was made from, and what it wrote.
struct BuildStamp {
  bool is_complete = false;
  std::string id{};
  std::string head{};
  Snapshot sources{};
  std::map<std::string, std::string> toolchain{};  ///< Digests of each build switch and tool; a change needs a clean.
  std::string recipe{};                            ///< A digest of the command and the env file.
  std::map<std::string, std::string> outputs{};    ///< Each file's identity, by absolute path.
  std::set<std::string> unbuilt_changes{};         ///< Paths changed since the last complete build.
};

Json stamp_json(const BuildStamp& stamp);
std::optional<BuildStamp> stamp_from_json(const Json& json);

std::map<std::string, std::string> describe_toolchain(const Checkout& checkout, const Environment& environment);
std::string describe_recipe(const Checkout& checkout);
/// Debug and RelWithDebInfo builds of torch-xpu-ops are too large to link as one library.
bool is_debug_build(const Checkout& checkout);

/// Notes the untracked, ignored and installed files written since `start`, beside those of earlier builds.
void record_outputs(const Checkout& checkout, ChangeTime start, BuildStamp& stamp);
/// The files that someone else's build or edit has replaced.
Strings altered_outputs(const BuildStamp& stamp);
/// Deletes those that are surely build output. They are newer than their sources, so a build would keep them.
void remove_altered_outputs(const Checkout& checkout, const BuildStamp& stamp);

}  // namespace nightfix
