#include "runner/probe_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "util/embedded.hpp"
#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/orphans.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kKeptOutputBytes = 1U << 20U;
constexpr double kSecondsToPrintStack = 0.3;
constexpr std::array kProbeModules{"__init__", "channel",  "device",        "forking",
                                   "main",     "outcomes", "pytest_driver", "unittest_driver"};
constexpr const char* kProbeStart =
    "import sys; sys.path[:] = [sys.argv[1], *filter(None, sys.path)]; from nightfix_probe.main import main; main()";

void require_descriptors(int status) {
  if (status != 0) {
    throw Error(fmt::format("cannot open a channel to a test: {}", std::strerror(errno)),
                "Raise the limit with `ulimit -n`, or lower --jobs.");
  }
}

void send_with_descriptors(int socket, std::string text, const std::array<int, 2>& descriptors) {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> control{};
  iovec bytes{text.data(), text.size()};
  msghdr message{};
  message.msg_iov = &bytes;
  message.msg_iovlen = 1;
  message.msg_control = control.data();
  message.msg_controllen = control.size();
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(sizeof descriptors);
  std::memcpy(CMSG_DATA(header), descriptors.data(), sizeof descriptors);
  // If the receiver is gone, the copy that it was to make is seen to end at once.
  ::sendmsg(socket, &message, MSG_NOSIGNAL);
}

std::string ending_text(int status) {
  return status < 0 ? fmt::format("was killed by signal {} ({})", -status, ::strsignal(-status))
                    : fmt::format("exited with status {}", status);
}

}  // namespace

fs::path install_probe(const fs::path& folder) {
  std::string all;
  for (const char* name : kProbeModules) {
    all += embedded(fmt::format("probe/{}.py", name));
  }
  fs::path place = folder / digest(all);
  for (const char* name : kProbeModules) {
    const std::string_view source = embedded(fmt::format("probe/{}.py", name));
    const fs::path file = place / "nightfix_probe" / fmt::format("{}.py", name);
    if (read_file_if_present(file) != source) {
      write_file(file, source);
    }
  }
  return place;
}

ProbeProcess::ProbeProcess(const RunContext& context, const Environment& environment) {
  const Descriptor far_end = open_channel();
  ::fcntl(far_end.number(), F_SETFD, 0);
  session_ = std::make_shared<Child>(Command{
      .argv = {context.python, "-u", "-c", kProbeStart, context.probe_folder, std::to_string(far_end.number()),
               context.settings.device},
      .cwd = context.root,
      .environment = environment,
      .merge_output = true,
  });
  output_pipe_ = std::move(session_->out);
  ::fcntl(output_pipe_.number(), F_SETFL, O_NONBLOCK);
}

ProbeProcess::~ProbeProcess() {
  exchange();
  if (!ending_ && group_ > 0) {
    ::kill(-group_, SIGKILL);
  }
}

Descriptor ProbeProcess::open_channel() {
  std::array<int, 2> ends{};
  require_descriptors(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
  channel_ = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

std::unique_ptr<ProbeProcess> ProbeProcess::fork() {
  std::unique_ptr<ProbeProcess> copy(new ProbeProcess());
  copy->session_ = session_;
  const Descriptor far_end = copy->open_channel();
  std::array<int, 2> ends{};
  require_descriptors(::pipe2(ends.data(), O_CLOEXEC));
  copy->output_pipe_ = Descriptor(ends[0]);
  const Descriptor write_end(ends[1]);
  ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
  send_with_descriptors(channel_.number(), "{\"do\": \"fork\"}\n", {far_end.number(), write_end.number()});
  return copy;
}

void ProbeProcess::listen(const std::vector<ProbeProcess*>& processes) {
  std::vector<pollfd> watched;
  for (const ProbeProcess* process : processes) {
    const auto wanted = static_cast<short>(process->outbox_.empty() ? POLLIN : POLLIN | POLLOUT);
    watched.push_back({process->channel_.number(), wanted, 0});
    watched.push_back({process->output_pipe_.number(), POLLIN, 0});
  }
  const bool has_news = std::ranges::any_of(processes, [](const auto* process) { return !process->events_.empty(); });
  ::poll(watched.data(), watched.size(), has_news ? 1 : 100);
  throw_if_interrupted();
  for (std::size_t index = 0; index < processes.size(); ++index) {
    if (watched[2 * index].revents != 0) {
      processes[index]->exchange();
    }
    if (watched[2 * index + 1].revents != 0) {
      processes[index]->read_output();
    }
  }
}

void ProbeProcess::send(const Json& command) {
  outbox_ += json_text(command) + "\n";
  silence_ = {};
  exchange();
}

void ProbeProcess::exchange() {
  if (!outbox_.empty()) {
    const ssize_t sent = ::send(channel_.number(), outbox_.data(), outbox_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    outbox_.erase(0, sent >= 0 ? static_cast<std::size_t>(sent) : errno == EAGAIN ? 0 : outbox_.size());
  }
  std::array<char, 65536> block;
  while (channel_.is_open()) {
    const ssize_t count = ::recv(channel_.number(), block.data(), block.size(), MSG_DONTWAIT);
    if (count > 0) {
      inbox_.append(block.data(), static_cast<std::size_t>(count));
    } else if (count < 0 && (errno == EAGAIN || errno == EINTR)) {
      break;
    } else {
      channel_.close();
    }
  }
  std::size_t start = 0;
  for (auto end = inbox_.find('\n'); end != std::string::npos; start = end + 1, end = inbox_.find('\n', start)) {
    take_line(std::string_view(inbox_).substr(start, end - start));
  }
  inbox_.erase(0, start);
  if (!channel_.is_open() && !ending_) {
    ending_ = "was killed";
  }
}

void ProbeProcess::take_line(std::string_view line) {
  Json event = line.empty() ? Json() : parse_json(line);
  if (!event.is_object() || !event.contains("event")) {
    return;
  }
  silence_ = {};
  if (event["event"] == "started") {
    group_ = event.at("group");
    pid_ = event.at("pid");
  } else if (event["event"] == "ended") {
    ending_ = ending_text(event.at("status"));
  } else {
    events_.push_back(std::move(event));
  }
}

bool ProbeProcess::read_output() {
  std::array<char, 65536> block;
  const ssize_t count = output_pipe_.is_open() ? ::read(output_pipe_.number(), block.data(), block.size()) : 0;
  if (count == 0) {
    output_pipe_.close();
  } else if (count > 0) {
    output_.append(block.data(), static_cast<std::size_t>(count));
  }
  if (output_.size() > 2 * kKeptOutputBytes) {
    // Cut at a line's end where there is one, so that no half of a secret is left to escape the filter.
    const std::size_t cut = output_.size() - kKeptOutputBytes;
    const std::size_t line_end = output_.find('\n', cut);
    output_.replace(0, line_end == std::string::npos ? cut : line_end, "[earlier output dropped]");
  }
  return count > 0;
}

std::optional<Json> ProbeProcess::next_event() {
  if (events_.empty()) {
    return std::nullopt;
  }
  std::optional<Json> event(std::in_place, std::move(events_.front()));
  events_.pop_front();
  return event;
}

std::optional<std::string> ProbeProcess::ending() const { return events_.empty() ? ending_ : std::nullopt; }

void ProbeProcess::stop_with_stack() {
  if (ending_ || pid_ <= 0) {
    return;
  }
  ::kill(pid_, SIGRTMAX);
  for (const Stopwatch clock; clock.seconds() < kSecondsToPrintStack;) {
    listen({this});
  }
  end_process_trees({group_});
}

std::string ProbeProcess::output() {
  // Bounded, as something that the test left running may print without end.
  for (int blocks = 0; blocks < 32 && read_output(); ++blocks) {
  }
  return without_secrets(output_);
}

}  // namespace nightfix
