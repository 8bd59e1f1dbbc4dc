#include "runner/lanes.hpp"

#include <re2/re2.h>
#include <sched.h>

namespace nightfix {
namespace {

/// The variable through which the user, or Slurm, already chose devices, else the device's usual one.
std::string visibility_variable(const RunContext& context) {
  if (context.settings.device == "xpu") {
    return "ZE_AFFINITY_MASK";
  }
  return context.environment.contains("HIP_VISIBLE_DEVICES") ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
}

std::optional<std::size_t> number_in_file(const fs::path& file, const char* pattern) {
  std::size_t number = 0;
  return RE2::PartialMatch(read_file_if_present(file).value_or(""), pattern, &number) ? std::optional(number)
                                                                                      : std::nullopt;
}

}  // namespace

Lanes::Lanes(const RunContext& context, Servers& servers, const Environment& variables)
    : context_(context), servers_(servers) {
  const DeviceCheck devices = context.settings.is_pytorch() ? checked(variables, false) : DeviceCheck();
  const auto jobs = static_cast<std::size_t>(context.settings.test_jobs);
  if (devices.count < 2 || !devices.fault.empty()) {
    lanes_.push_back({.slots = jobs > 0 ? jobs : devices.is_hardware ? 1 : usable_cores(), .fault = devices.fault});
    return;
  }
  const std::string variable = visibility_variable(context);
  const Strings chosen = split(value_of(context.environment, variable), ',');
  const std::size_t total = jobs > 0 ? jobs : devices.count;
  for (std::size_t index = 0; index < std::min(devices.count, total); ++index) {
    lanes_.push_back({.variables = {{variable, index < chosen.size() ? chosen[index] : std::to_string(index)}},
                      .slots = (total - index + devices.count - 1) / devices.count});
  }
}

std::size_t Lanes::all_slots() const {
  std::size_t total = 0;
  for (const Lane& lane : lanes_) {
    total += lane.slots;
  }
  return total;
}

Environment Lanes::variables_on(std::size_t lane, Environment variables) const {
  if (lane != kEveryLane) {
    variables.insert(lanes_[lane].variables.begin(), lanes_[lane].variables.end());
  }
  return variables;
}

std::optional<std::size_t> Lanes::choose(bool needs_every_device,
                                         const std::function<std::size_t(std::size_t)>& load) const {
  if (needs_every_device && hides_devices(0)) {
    return fault(kEveryLane).empty() ? std::optional(kEveryLane) : std::nullopt;
  }
  std::optional<std::size_t> best;
  for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
    if (lanes_[lane].fault.empty() && (!best || load(lane) < load(*best))) {
      best = lane;
    }
  }
  return best;
}

std::string Lanes::fault(std::size_t lane) const {
  return lane == kEveryLane ? std::ranges::max(lanes_, {}, &Lane::fault).fault : lanes_[lane].fault;
}

void Lanes::check(std::size_t lane, const Environment& variables) {
  for (std::size_t each = 0; context_.settings.is_pytorch() && each < lanes_.size(); ++each) {
    if ((lane == each || lane == kEveryLane) && lanes_[each].fault.empty()) {
      lanes_[each].fault = checked(variables_on(each, variables), true).fault;
    }
  }
}

DeviceCheck Lanes::checked(const Environment& variables, bool anew) {
  ForkServer& server = servers_.get(context_, variables, context_.settings.test_preload, 0);
  if (server.is_ready() && (anew || !server.device().fault.empty())) {
    server.check_device();
  }
  while (!server.is_ready()) {
    ProbeProcess::listen({&server.process()});
  }
  return server.device();
}

std::size_t usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

std::size_t memory_budget_kib(const Settings& settings) {
  if (settings.test_memory > 0) {
    return static_cast<std::size_t>(settings.test_memory) * 1024;
  }
  const std::size_t system = number_in_file("/proc/meminfo", R"(MemAvailable:\s*(\d+))").value_or(SIZE_MAX);
  const std::size_t group = number_in_file("/sys/fs/cgroup/memory.max", R"((\d+))").value_or(SIZE_MAX) / 1024;
  return std::min(system, group) / 4 * 3;
}

}  // namespace nightfix
