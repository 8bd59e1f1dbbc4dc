#include "runner/machine.hpp"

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

std::vector<Lane> plan_lanes(const RunContext& context, const DeviceCheck& devices) {
  const auto jobs = static_cast<std::size_t>(context.settings.test_jobs);
  if (devices.count < 2 || !devices.fault.empty()) {
    return {{.slots = jobs > 0 ? jobs : devices.is_hardware ? 1 : usable_cores(), .fault = devices.fault}};
  }
  const std::string variable = visibility_variable(context);
  const Strings chosen = split(value_of(context.environment, variable), ',');
  const std::size_t total = jobs > 0 ? jobs : devices.count;
  std::vector<Lane> lanes;
  for (std::size_t index = 0; index < std::min(devices.count, total); ++index) {
    lanes.push_back({.variables = {{variable, index < chosen.size() ? chosen[index] : std::to_string(index)}},
                     .slots = (total - index + devices.count - 1) / devices.count});
  }
  return lanes;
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
