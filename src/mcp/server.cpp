#include "mcp/server.hpp"

#include <unistd.h>

#include <csignal>

#include "mcp/session.hpp"
#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/orphans.hpp"
#include "util/pipes.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLongestMessage = 64U << 20U;
constexpr double kSecondsToPutWorkBack = 30;

/// Waits a moment for the jobs or the input. True if the input is ready.
bool wait_for_news(const Session& session, const Descriptor& input) {
  constexpr int kPauseMilliseconds = 100;
  std::vector<pollfd> watched = session.descriptors();
  watched.push_back({input.number(), POLLIN, 0});
  return ::poll(watched.data(), watched.size(), kPauseMilliseconds) > 0 && watched.back().revents != 0;
}

void converse(Session& session) {
  Descriptor input(::dup(STDIN_FILENO));
  std::string unread;
  while (input.is_open() || session.owes_answers()) {
    const std::size_t searched = unread.size();
    if (wait_for_news(session, input)) {
      drain(input, unread);
    }
    throw_if_interrupted();
    if (!input.is_open() || contains(std::string_view(unread).substr(searched), "\n")) {
      const std::size_t whole = input.is_open() ? unread.rfind('\n') + 1 : unread.size();
      for (const std::string& line : split(std::string_view(unread).substr(0, whole), '\n')) {
        if (!trim(line).empty()) {
          session.receive(line);
        }
      }
      unread.erase(0, whole);
    }
    if (unread.size() > kLongestMessage) {
      throw Error("a message is longer than 64 MiB", "Save the report in a file and give its path.");
    }
    session.advance();
  }
}

void stop_jobs(Session& session) {
  session.interrupt_jobs();
  for (const Stopwatch clock; !session.descriptors().empty() && clock.seconds() < kSecondsToPutWorkBack;) {
    wait_for_news(session, Descriptor());
    session.advance();
  }
}

Reply serve(const Arguments& arguments) {
  guard_against_orphans(-1);
  defer_interrupts();
  std::signal(SIGPIPE, SIG_IGN);
  Session session(Tools(all_commands(), arguments));
  try {
    converse(session);
  } catch (const Interrupted&) {
    // A signal is how a client ends its server.
  } catch (const Error&) {
    stop_jobs(session);
    throw;
  }
  stop_jobs(session);
  return {};
}

}  // namespace

CommandSpec mcp_command() {
  return {
      .name = "mcp",
      .summary = "Serve these commands to a coding agent over the Model Context Protocol, on stdio",
      .options = {{"trust-commit", OptionKind::flag, "", "Let calls run commits that are on none of your branches"}},
      .examples = {"nightfix mcp --repo ~/pytorch"},
      .perform = serve,
  };
}

}  // namespace nightfix
