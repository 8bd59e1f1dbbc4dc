#include "util/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "util/text.hpp"

namespace nightfix {
namespace {

constexpr double kSecondsBetweenPlainStatusLines = 10;

std::mutex output_mutex;
bool status_on_screen = false;
Stopwatch since_last_line;

std::map<std::string, double> booked_seconds;
std::string current_activity = "nightfix";
Stopwatch since_last_booking;

/// Zero unless standard error is a terminal that a person watches.
std::size_t live_terminal_width() {
  winsize size{};
  return std::getenv("CI") == nullptr && ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void replace_status_with(const std::string& text) {
  std::fputs(((std::exchange(status_on_screen, false) ? "\r\033[K" : "") + text).c_str(), stderr);
  since_last_line = {};
}

void book_elapsed_time() { booked_seconds[current_activity] += std::exchange(since_last_booking, {}).seconds(); }

}  // namespace

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char letter) { return (letter < ' ' && letter != '\n' && letter != '\t') || letter == 127; },
      ' ');
  return result;
}

void say(std::string_view line) {
  const std::lock_guard lock(output_mutex);
  replace_status_with(printable(line) + "\n");
}

void show_status(std::string_view line) {
  const std::lock_guard lock(output_mutex);
  if (const std::size_t width = live_terminal_width(); width > 1) {
    replace_status_with(shorten(printable(first_line(line)), width - 1));
    status_on_screen = true;
  } else if (since_last_line.seconds() >= kSecondsBetweenPlainStatusLines) {
    replace_status_with(printable(line) + "\n");
  }
}

void clear_status() {
  const std::lock_guard lock(output_mutex);
  replace_status_with("");
}

ActivityTimer::ActivityTimer(const std::string& activity) : outer_(current_activity) {
  book_elapsed_time();
  current_activity = activity.empty() ? outer_ : activity;
}

ActivityTimer::~ActivityTimer() {
  book_elapsed_time();
  current_activity = outer_;
}

std::map<std::string, double> time_by_activity() {
  book_elapsed_time();
  return booked_seconds;
}

}  // namespace nightfix
