#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>

namespace nightfix {

/// A line of progress on standard error.
void say(std::string_view line);
/// The state of a long step: rewritten in place on a terminal, printed now and then elsewhere.
void show_status(std::string_view line);
/// Takes the status line off the terminal.
void clear_status();
/// Control characters made harmless, so that a report's text cannot drive the terminal.
std::string printable(std::string_view text);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Books the time of its scope to an activity ("build", "tests"), less that of timers inside it. Main thread only.
class ActivityTimer {
 public:
  /// An empty name goes on with the current activity.
  explicit ActivityTimer(const std::string& activity);
  ActivityTimer(const ActivityTimer&) = delete;
  ActivityTimer& operator=(const ActivityTimer&) = delete;
  ~ActivityTimer();

 private:
  std::string outer_;
};

/// Seconds by activity so far. What no timer covered is booked to "nightfix".
std::map<std::string, double> time_by_activity();

}  // namespace nightfix
