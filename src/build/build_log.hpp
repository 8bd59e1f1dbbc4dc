#pragma once

#include <deque>
#include <string>

#include "checkout/checkout.hpp"
#include "util/progress.hpp"

namespace nightfix {

/// The timestamped log of a long command. Shows ninja's progress as the lines come.
class BuildLog {
 public:
  BuildLog(const Checkout& checkout, std::string activity, const Command& command);

  void add(std::string_view line);
  /// The line that an engineer would point to, else the last lines.
  std::string first_error() const;

  const fs::path& path() const { return path_; }
  double seconds() const { return clock_.seconds(); }

 private:
  void show_progress(std::string_view line);

  const Checkout& checkout_;
  std::string activity_;
  fs::path path_;
  AppendFile file_;
  Stopwatch clock_;
  double first_step_at_ = 0;
  long last_step_ = 0;
  std::deque<std::string> last_lines_;
};

/// Whether a failed build's log blames what earlier builds left behind, and no compiler blames a source.
bool blames_build_state(const Settings& settings, const fs::path& log);

}  // namespace nightfix
