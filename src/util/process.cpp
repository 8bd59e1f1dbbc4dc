#include "util/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <list>

#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/orphans.hpp"
#include "util/pipes.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLongestPendingLine = 1U << 20U;

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw Error(fmt::format("cannot make a pipe: {}", std::strerror(errno)), "Raise the limit with `ulimit -n`.");
    }
    read_end = Descriptor(ends[0]);
    write_end = Descriptor(ends[1]);
  }

  Descriptor read_end;
  Descriptor write_end;
};

std::vector<char*> c_strings(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) {
    pointers.push_back(text.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

void hand_over_lines(const Command& command, std::string& pending, bool at_end) {
  if (!command.on_line) {
    return;
  }
  std::string_view rest = pending;
  for (auto end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    command.on_line(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  if (!rest.empty() && (at_end || rest.size() > kLongestPendingLine)) {
    command.on_line(std::exchange(rest, {}));
  }
  pending.erase(0, pending.size() - rest.size());
}

struct RunningCommand {
  explicit RunningCommand(const Command& started) : command(started), child(started), input(started.input) {
    for (const Descriptor* pipe : {&child.in, &child.out, &child.err}) {
      ::fcntl(pipe->number(), F_SETFL, O_NONBLOCK);
    }
  }

  bool is_over() { return child.poll_exit() || timed_out; }

  void watch(std::vector<pollfd>& watched) {
    feed(child.in, input);
    watched.push_back({child.in.number(), POLLOUT, 0});
    for (const Descriptor* pipe : {&child.out, &child.err, &child.exited}) {
      watched.push_back({pipe->number(), POLLIN, 0});
    }
  }

  void exchange() {
    drain(child.out, out);
    drain(child.err, err);
    hand_over_lines(command, out, false);
    timed_out |= !is_over() && command.timeout_seconds && clock.seconds() > *command.timeout_seconds;
  }

  Finished finish() {
    Finished finished = child.stop();
    while (drain(child.out, out) || drain(child.err, err)) {
    }
    hand_over_lines(command, out, true);
    finished.timed_out = timed_out;
    finished.out = std::move(out);
    finished.err = std::move(err);
    return finished;
  }

  const Command& command;
  Child child;
  Stopwatch clock;
  std::string_view input;
  std::string out;
  std::string err;
  bool timed_out = false;
};

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::string value_of(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

std::optional<fs::path> find_program(const std::string& program, const Environment& environment, const fs::path& cwd) {
  for (const std::string& folder : contains(program, "/") ? Strings{""} : split(value_of(environment, "PATH"), ':')) {
    const fs::path candidate = cwd / folder / program;
    if (::access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) {
      return fs::absolute(candidate);
    }
  }
  return std::nullopt;
}

Child::Child(const Command& command) {
  const Environment environment = command.environment ? *command.environment : current_environment();
  const auto program = find_program(command.argv.at(0), environment, command.cwd);
  if (!program) {
    throw Error(fmt::format("cannot find the program `{}`", command.argv[0]),
                "Install it, or put it on the PATH that the env file sets.");
  }
  Strings arguments = command.argv;
  Strings assignments;
  for (const auto& [name, value] : environment) {
    assignments.push_back(fmt::format("{}={}", name, value));
  }
  const std::vector<char*> argv = c_strings(arguments);
  const std::vector<char*> envp = c_strings(assignments);
  Pipe input;
  Pipe output;
  Pipe errors;
  std::signal(SIGPIPE, SIG_IGN);
  // fork would copy the page tables, which takes as long as most git commands do.
  pid_ = ::vfork();  // NOLINT(clang-analyzer-security.insecureAPI.vfork)
  if (pid_ == 0) {
    // Its own session lets one sweep find every descendant, even those that ninja puts in new groups.
    if (!command.may_prompt) {
      ::setsid();
    }
    announce_child(::getpid());
    std::signal(SIGPIPE, SIG_DFL);
    ::dup2(input.read_end.number(), STDIN_FILENO);
    ::dup2(output.write_end.number(), STDOUT_FILENO);
    ::dup2((command.merge_output ? output : errors).write_end.number(), STDERR_FILENO);
    if (command.cwd.empty() || ::chdir(command.cwd.c_str()) == 0) {
      ::execve(program->c_str(), argv.data(), envp.data());
    }
    ::perror(argv[0]);
    ::_exit(127);
  }
  if (pid_ < 0) {
    throw Error(fmt::format("cannot start `{}`: {}", command.argv[0], std::strerror(errno)),
                "Free some memory or processes, then run the command again.");
  }
  in = std::move(input.write_end);
  out = std::move(output.read_end);
  err = std::move(errors.read_end);
  exited = Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
}

Child::~Child() { stop(); }

std::optional<Finished> Child::poll_exit() {
  int status = 0;
  if (!finished_ && ::waitpid(pid_, &status, WNOHANG) == pid_) {
    const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    finished_ = Finished{.status = signal != 0 ? 128 + signal : WEXITSTATUS(status), .signal = signal};
    if (::kill(-pid_, 0) == 0) {
      end_process_trees({pid_});
    }
    forget_child(pid_);
  }
  return finished_;
}

Finished Child::stop() {
  if (!poll_exit()) {
    end_process_trees({pid_});
    siginfo_t ended{};
    ::waitid(P_PID, static_cast<id_t>(pid_), &ended, WEXITED | WNOWAIT);
  }
  return poll_exit().value_or(Finished{.status = 128 + SIGKILL, .signal = SIGKILL});
}

Finished run(const Command& command) { return std::move(run_side_by_side({&command, 1}).front()); }

std::vector<Finished> run_side_by_side(std::span<const Command> commands) {
  throw_if_interrupted();
  const ActivityTimer timer(commands.empty() ? "" : commands.front().activity);
  std::list<RunningCommand> running(commands.begin(), commands.end());
  for (;;) {
    std::vector<pollfd> watched;
    bool is_end_watched = true;
    for (RunningCommand& one : running) {
      if (!one.is_over()) {
        one.watch(watched);
        is_end_watched &= one.child.exited.is_open();
      }
    }
    if (watched.empty()) {
      break;
    }
    ::poll(watched.data(), watched.size(), is_end_watched ? 100 : 2);
    throw_if_interrupted();
    std::ranges::for_each(running, &RunningCommand::exchange);
  }
  std::vector<Finished> results;
  std::ranges::transform(running, std::back_inserter(results), &RunningCommand::finish);
  return results;
}

}  // namespace nightfix
