#include "build/intel_gpu.hpp"

namespace nightfix {
namespace {

struct PciRange {
  long first;
  long last;
  const char* architecture;
};

constexpr PciRange kIntelGpus[] = {
    {0x0BD0, 0x0BD0, "pvc"},   {0x0BD4, 0x0BDB, "pvc"},   {0x0B69, 0x0B69, "pvc"},   {0x0B6E, 0x0B6E, "pvc"},
    {0xE202, 0xE223, "bmg"},   {0x4F80, 0x4F88, "dg2"},   {0x5690, 0x56C2, "dg2"},   {0x6420, 0x6420, "lnl-m"},
    {0x64A0, 0x64B0, "lnl-m"}, {0x7D40, 0x7D40, "mtl-h"}, {0x7D45, 0x7D45, "mtl-h"}, {0x7D55, 0x7D55, "mtl-h"},
    {0x7DD5, 0x7DD5, "mtl-h"}, {0x7D41, 0x7D41, "arl-h"}, {0x7D51, 0x7D51, "arl-h"}, {0x7D67, 0x7D67, "arl-h"},
    {0x7DD1, 0x7DD1, "arl-h"}, {0xB080, 0xB087, "ptl-h"},
};

}  // namespace

Strings intel_gpus(const fs::path& drm_folder) {
  Strings gpus;
  std::error_code no_graphics;
  for (const auto& node : fs::directory_iterator(drm_folder, no_graphics)) {
    const auto attribute = [&](const char* name) {
      return first_line(read_file_if_present(node.path() / "device" / name).value_or(""));
    };
    if (node.path().filename().string().starts_with("render") && attribute("vendor") == "0x8086") {
      const long id = std::strtol(attribute("device").c_str(), nullptr, 16);
      const auto* known = std::ranges::find_if(
          kIntelGpus, [&](const PciRange& range) { return range.first <= id && id <= range.last; });
      gpus.push_back(known == std::end(kIntelGpus) ? attribute("device") : known->architecture);
    }
  }
  return gpus;
}

std::vector<fs::path> oneapi_scripts(const fs::path& root) {
  std::vector<fs::path> scripts;
  for (const char* component : {"compiler", "pti", "umf", "tcm", "ccl", "mpi"}) {
    if (const fs::path script = root / component / "latest/env/vars.sh"; fs::exists(script)) {
      scripts.push_back(script);
    } else if (scripts.empty()) {
      break;
    }
  }
  return scripts;
}

std::optional<fs::path> find_oneapi(const Environment& environment) {
  for (const fs::path& root : {fs::path(value_of(environment, "ONEAPI_ROOT")), fs::path("/opt/intel/oneapi"),
                               fs::path(value_of(environment, "HOME")) / "intel/oneapi"}) {
    if (root.is_absolute() && !oneapi_scripts(root).empty()) {
      return root;
    }
  }
  return std::nullopt;
}

}  // namespace nightfix
