#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "util/files.hpp"
#include "util/text.hpp"

namespace nightfix {

using Environment = std::map<std::string, std::string>;

Environment current_environment();
/// Empty if the variable is unset.
std::string value_of(const Environment& environment, const std::string& name);
/// Looks `program` up on that environment's PATH. A name with a slash is relative to `cwd`.
std::optional<fs::path> find_program(const std::string& program, const Environment& environment,
                                     const fs::path& cwd = {});

/// A program and its arguments. No shell is involved.
struct Command {
  Strings argv;
  fs::path cwd{};
  std::optional<Environment> environment{};  ///< The whole of it; nightfix's own if unset.
  std::string input{};
  std::optional<double> timeout_seconds{};
  bool merge_output = false;                        ///< Standard error joins standard output.
  std::function<void(std::string_view)> on_line{};  ///< Gets each line of standard output, which is then not kept.
  bool may_prompt = false;                          ///< Keeps the terminal, for credentials and signing keys.
  std::string activity{};                           ///< What the wait is booked to, if not to the caller's activity.
};

struct Finished {
  int status = 0;  ///< The exit status, or 128 plus the signal.
  int signal = 0;
  bool timed_out = false;
  std::string out{};
  std::string err{};

  bool ok() const { return status == 0 && !timed_out; }
};

/// A running program with pipes to its standard streams. It and all that it started end with this object.
class Child {
 public:
  /// Uses the command's argv, cwd, environment, merge_output and may_prompt. Throws if it cannot start.
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }
  /// The exit status once the program has ended. Does not wait.
  std::optional<Finished> poll_exit();
  /// Ends the program and its descendants, politely at first.
  Finished stop();

  Descriptor in;
  Descriptor out;
  Descriptor err;
  Descriptor exited;  ///< Becomes readable when the program ends. Closed on kernels before 5.3.

 private:
  pid_t pid_ = 0;
  std::optional<Finished> finished_;
};

/// Runs the command to its end. Throws Error if it cannot start and Interrupted on Ctrl-C.
Finished run(const Command& command);
/// The same for several at once.
std::vector<Finished> run_side_by_side(std::span<const Command> commands);

}  // namespace nightfix
