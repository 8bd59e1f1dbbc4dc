#include "runner/servers.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kMostServers = 24;

std::string server_key(const Environment& variables, const Strings& modules, std::size_t generation) {
  return json_text({variables, modules, generation});
}

}  // namespace

ForkServer& Servers::get(const RunContext& context, const Environment& variables, const Strings& modules,
                         std::size_t generation) {
  const std::string key = server_key(variables, modules, generation);
  if (const auto found = std::ranges::find(entries_, key, &Entry::key); found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
  } else {
    Environment environment = variables;
    environment.insert(context.environment.begin(), context.environment.end());
    const bool checks_device = context.settings.is_pytorch() && modules == context.settings.test_preload;
    entries_.push_front({key, ForkServer(context, std::move(environment), modules, checks_device)});
  }
  if (entries_.size() > kMostServers) {
    entries_.pop_back();
  }
  retired_.clear();
  return entries_.front().server;
}

ForkServer* Servers::find_plain(const RunContext& context) {
  const auto found = std::ranges::find(entries_, server_key({}, context.settings.test_preload, 0), &Entry::key);
  return found != entries_.end() && found->server.is_ready() ? &found->server : nullptr;
}

void Servers::retire_affected_by(const std::optional<Strings>& paths) {
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (!paths ||
        !std::ranges::all_of(*paths, [&](const auto& path) { return entry->server.is_unaffected_by(path); })) {
      retired_.splice(retired_.end(), entries_, entry);
    }
  }
}

void Servers::clear() {
  entries_.clear();
  retired_.clear();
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
