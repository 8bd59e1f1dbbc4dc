#include "mcp/job.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>

#include "util/pipes.hpp"

namespace nightfix {

Job::Job(const Command& command) : child_(command), input_(command.input) {
  for (const Descriptor* pipe : {&child_.in, &child_.out, &child_.err}) {
    ::fcntl(pipe->number(), F_SETFL, O_NONBLOCK);
  }
}

std::vector<pollfd> Job::descriptors() const {
  return {{child_.in.number(), POLLOUT, 0},
          {child_.out.number(), POLLIN, 0},
          {child_.err.number(), POLLIN, 0},
          {child_.exited.number(), POLLIN, 0}};
}

Strings Job::advance() {
  constexpr std::size_t kLinesKept = 10;
  if (finished_) {
    return {};
  }
  finished_ = child_.poll_exit();
  feed(child_.in, unsent_);
  while (drain(child_.out, out_) || drain(child_.err, partial_line_)) {
  }
  const std::size_t whole = finished_ ? partial_line_.size() : partial_line_.rfind('\n') + 1;
  Strings lines = lines_of(partial_line_.substr(0, whole));
  partial_line_.erase(0, whole);
  latest_lines_.insert(latest_lines_.end(), lines.begin(), lines.end());
  latest_lines_.erase(latest_lines_.begin(),
                      latest_lines_.end() - static_cast<long>(std::min(latest_lines_.size(), kLinesKept)));
  if (finished_) {
    for (Descriptor* pipe : {&child_.in, &child_.out, &child_.err, &child_.exited}) {
      pipe->close();
    }
  }
  return lines;
}

void Job::interrupt() {
  // A second signal would interrupt the putting back.
  if (!finished_ && !std::exchange(interrupted_, true)) {
    ::kill(child_.pid(), SIGINT);
  }
}

Json Job::report() const {
  if (!finished_) {
    return {{"running", true}, {"seconds", static_cast<long>(clock_.seconds())}, {"progress", latest_lines_}};
  }
  Json result = parse_json(out_);
  if (!result.is_object()) {
    result = {{"error", interrupted_ ? "interrupted" : fmt::format("nightfix ended with status {}", finished_->status)},
              {"next_step", "The `status` tool tells whether a run is left to resume or undo."},
              {"progress", latest_lines_}};
  }
  result["exit_status"] = finished_->status;
  return result;
}

}  // namespace nightfix
