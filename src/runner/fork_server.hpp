#pragma once

#include <memory>
#include <set>
#include <string>

#include "runner/probe_process.hpp"

namespace nightfix {

/// What a small kernel in a new process showed.
struct DeviceCheck {
  std::string fault{};  ///< Empty if it ran.
  std::size_t count = 1;
  bool is_hardware = false;  ///< False where the device is the CPU.
};

/// A process that has imported what tests share, and gives out copies of itself. After each import it must prove that
/// it holds no device, file or thread, and at the end a copy must run a kernel. Otherwise it starts again with fewer
/// imports, down to none, which makes each copy a cold process.
class ForkServer {
 public:
  ForkServer(const RunContext& context, Environment environment, Strings modules, bool checks_device);

  /// Goes on with the start or the check. Does not wait.
  bool is_ready();
  /// These need a server that is ready.
  std::unique_ptr<ProbeProcess> fork() { return process_->fork(); }
  /// Runs a Python program in a copy. Nothing if it fails there, as being a copy may be the cause.
  std::optional<Finished> run_script(const fs::path& file, const std::string& input);
  const DeviceCheck& device() const { return device_; }
  /// Not ready again until the device has been tried anew.
  void check_device();

  /// Whether copies start with some of the settings' `preload` modules.
  bool has_preloaded() const;
  /// Whether an edit of that file cannot have changed anything that it holds.
  bool is_unaffected_by(const fs::path& file) const;
  ProbeProcess& process() { return *process_; }

 private:
  void start();
  void start_with_only(std::size_t count, const std::string& obstacle);

  RunContext context_;
  Environment environment_;
  Strings modules_;
  bool checks_device_;
  std::unique_ptr<ProbeProcess> process_;
  std::size_t imported_ = 0;
  bool is_checking_ = false;
  bool has_reached_device_ = false;
  std::string notice_;
  std::set<std::string> loaded_names_;
  DeviceCheck device_;
};

/// How long a process may take to import and load, which a short limit on tests must not cut off.
double seconds_to_load(const Settings& settings);

}  // namespace nightfix
