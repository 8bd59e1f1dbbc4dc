#include "mcp/server.hpp"

#include <unistd.h>

#include <csignal>

#include "mcp/conversation.hpp"
#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/orphans.hpp"
#include "util/pipes.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLongestMessage = 64U << 20U;
constexpr double kSecondsToPutWorkBack = 30;

/// Waits a moment for the jobs or the input. True if the input is ready.
bool wait_for_news(const Conversation& conversation, const Descriptor& input) {
  constexpr int kPauseMilliseconds = 100;
  std::vector<pollfd> watched = conversation.descriptors();
  watched.push_back({input.number(), POLLIN, 0});
  return ::poll(watched.data(), watched.size(), kPauseMilliseconds) > 0 && watched.back().revents != 0;
}

void converse(Conversation& conversation) {
  Descriptor input(::dup(STDIN_FILENO));
  std::string unread;
  while (input.is_open() || conversation.owes_answers()) {
    const std::size_t searched = unread.size();
    if (wait_for_news(conversation, input)) {
      drain(input, unread);
    }
    throw_if_interrupted();
    if (!input.is_open() || contains(std::string_view(unread).substr(searched), "\n")) {
      const std::size_t whole = input.is_open() ? unread.rfind('\n') + 1 : unread.size();
      for (const std::string& line : split(std::string_view(unread).substr(0, whole), '\n')) {
        if (!trim(line).empty()) {
          conversation.receive(line);
        }
      }
      unread.erase(0, whole);
    }
    if (unread.size() > kLongestMessage) {
      throw Error("a message is longer than 64 MiB", "Save the report in a file and give its path.");
    }
    conversation.advance();
  }
}

void stop_jobs(Conversation& conversation) {
  conversation.interrupt_jobs();
  for (const Stopwatch clock; !conversation.descriptors().empty() && clock.seconds() < kSecondsToPutWorkBack;) {
    wait_for_news(conversation, Descriptor());
    conversation.advance();
  }
}

Reply serve(const Arguments& arguments) {
  guard_against_orphans(-1);
  defer_interrupts();
  std::signal(SIGPIPE, SIG_IGN);
  Arguments granted = arguments;
  // Whoever calls `verify` here is an agent, and its commit must say so.
  granted.values["agent"] = {};
  Conversation conversation(Tools(all_commands(), granted));
  try {
    converse(conversation);
  } catch (const Interrupted&) {
    // A signal is how a client ends its server.
  } catch (const Error&) {
    stop_jobs(conversation);
    throw;
  }
  stop_jobs(conversation);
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
