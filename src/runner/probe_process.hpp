#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runner/job.hpp"
#include "util/json.hpp"
#include "util/progress.hpp"

namespace nightfix {

/// Writes the probe's sources below `folder` unless they are there. Returns the place to import them from.
fs::path install_probe(const fs::path& folder);

/// A Python process that runs data/probe. Commands and events travel on a socket, apart from what it prints.
/// It ends with this object, and the last of a family of forks takes whatever they all left behind.
class ProbeProcess {
 public:
  ProbeProcess(const RunContext& context, const Environment& environment);
  ProbeProcess(const ProbeProcess&) = delete;
  ProbeProcess& operator=(const ProbeProcess&) = delete;
  ~ProbeProcess();

  /// Waits for news from any of them, for a moment at most, and takes it in.
  static void listen(const std::vector<ProbeProcess*>& processes);

  /// A copy of this process, which must have done all that it was told.
  std::unique_ptr<ProbeProcess> fork();
  void send(const Json& command);
  std::optional<Json> next_event();
  /// Once it has ended and every event was taken: how, as in "was killed by signal 11 (Segmentation fault)".
  std::optional<std::string> ending() const;
  /// Since the last command or event.
  double silent_seconds() const { return silence_.seconds(); }
  /// Has it print the stack of each thread, then ends it with all its descendants.
  void stop_with_stack();
  /// The end of what it printed, without secrets.
  std::string output();

 private:
  ProbeProcess() = default;
  Descriptor open_channel();
  void exchange();
  bool read_output();
  void take_line(std::string_view line);

  std::shared_ptr<Child> session_;
  Descriptor channel_;
  Descriptor output_pipe_;
  std::string outbox_;
  std::string inbox_;
  std::string output_;
  std::deque<Json> events_;
  std::optional<std::string> ending_;
  pid_t group_ = 0;
  pid_t pid_ = 0;
  Stopwatch silence_;
};

}  // namespace nightfix
