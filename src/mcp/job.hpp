#pragma once

#include <poll.h>

#include <string>
#include <vector>

#include "util/json.hpp"
#include "util/process.hpp"
#include "util/progress.hpp"

namespace nightfix {

/// One call of a tool: a `nightfix COMMAND --json` of its own, with the same locks and refusals as at a shell.
class Job {
 public:
  explicit Job(const Command& command);

  /// What to poll before the next `advance`.
  std::vector<pollfd> descriptors() const;
  /// Moves what is ready through the pipes, without waiting. Gives the new lines of progress.
  Strings advance();
  /// Asks the command to stop as Ctrl-C does, so that it puts its work in hand back.
  void interrupt();

  bool has_ended() const { return finished_.has_value(); }
  bool has_failed() const { return finished_ && finished_->status > 1; }
  /// The command's JSON with its `exit_status`; until it ends, its time so far and its latest progress.
  Json report() const;

 private:
  Child child_;
  std::string input_;
  std::string_view unsent_ = input_;
  std::string out_;
  std::string partial_line_;
  Strings latest_lines_;
  Stopwatch clock_;
  bool interrupted_ = false;
  std::optional<Finished> finished_;
};

}  // namespace nightfix
