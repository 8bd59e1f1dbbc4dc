#include "runner/servers.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kMostServers = 24;

}  // namespace

ForkServer& Servers::get(const RunContext& context, const Environment& variables, const Strings& modules,
                         std::size_t generation) {
  const std::string key = json_text({variables, modules, generation});
  if (const auto found = std::ranges::find(entries_, key, &Entry::key); found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
    return entries_.front().server;
  }
  if (entries_.size() >= kMostServers) {
    entries_.pop_back();
  }
  Environment environment = variables;
  environment.insert(context.environment.begin(), context.environment.end());
  const bool checks_device = context.settings.is_pytorch() && modules == context.settings.test_preload;
  entries_.push_front({key, ForkServer(context, std::move(environment), modules, checks_device)});
  return entries_.front().server;
}

void Servers::forget_affected_by(const Strings& paths) {
  entries_.remove_if([&](const Entry& entry) {
    return !std::ranges::all_of(paths, [&](const std::string& path) { return entry.server.is_unaffected_by(path); });
  });
}

void Servers::advance() {
  for (Entry& entry : entries_) {
    entry.server.is_ready();
  }
}

std::vector<ProbeProcess*> Servers::processes() {
  std::vector<ProbeProcess*> all;
  for (Entry& entry : entries_) {
    all.push_back(&entry.server.process());
  }
  return all;
}

}  // namespace nightfix
