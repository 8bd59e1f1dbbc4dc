#pragma once

#include <optional>
#include <string>

#include "build/caches.hpp"
#include "build/fresh_build.hpp"
#include "build/stamp.hpp"
#include "checkout/workspace.hpp"
#include "util/error.hpp"

namespace nightfix {

enum class CleanPolicy { when_needed, always, never };

struct BuildOptions {
  CleanPolicy clean = CleanPolicy::when_needed;
  bool separate_ops = false;
};

/// The build command failed. For a search this commit is unbuildable; for a patch it is a rejection.
class BuildFailed : public Error {
 public:
  BuildFailed(const std::string& cause, std::string error, fs::path log_file)
      : Error(cause, "The whole log is " + log_file.string()),
        first_error(std::move(error)),
        log(std::move(log_file)) {}

  std::string first_error;
  fs::path log;
};

/// Knows what was built from what, and builds when that is no longer what is checked out.
class Builder {
 public:
  Builder(const Checkout& checkout, Journal& journal, Workspace& workspace, BuildOptions options);

  /// Builds unless the last build was made from these sources, this environment and this toolchain.
  /// The nested repository is built at `nested_commit` if given; else as it stands if it holds local work
  /// (see wanted_nested_commit); else at the pin.
  FreshBuild ensure_fresh(const std::string& nested_commit = "");
  /// Whether ensure_fresh would build nothing.
  bool is_fresh();
  /// The next ensure_fresh builds, whatever the record says.
  void invalidate();

  /// How often this object ran the build command.
  int builds() const { return builds_; }
  /// Empty if there was no build.
  const fs::path& last_log() const { return last_log_; }
  /// Whether the last build wrote this file.
  bool is_output(const fs::path& file) const;

 private:
  std::string reason_to_build(const Snapshot& sources) const;
  std::string reason_to_clean() const;
  void build(const std::string& reason, const Snapshot& sources, const std::string& nested_commit);
  void run_build_command();
  /// Throws if a tracked file is not as intended.
  Snapshot sources_after_build(const Snapshot& intended) const;
  void clean(const std::string& reason);
  Environment build_environment() const;
  void save_stamp();

  const Checkout& checkout_;
  Journal& journal_;
  Workspace& workspace_;
  BuildOptions options_;
  std::optional<BuildStamp> stamp_;
  PrivateCaches caches_;
  int builds_ = 0;
  fs::path last_log_;
  ChangeTime last_build_end_ = ChangeTime::max();  ///< Known only of this object's own complete build.
};

}  // namespace nightfix
