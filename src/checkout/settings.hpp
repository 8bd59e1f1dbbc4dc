#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

namespace nightfix {

/// A profile's defaults, overlaid by the user's file. docs/settings.md explains each.
struct Settings {
  std::string profile;
  std::string trunk;
  std::string env_file;
  std::string python;
  std::string device;  ///< "xpu" or "cuda"; empty where there is no PyTorch.

  Strings build_command;
  Strings build_unaffected_by;
  Strings build_switches;
  Strings build_outputs;
  Strings build_clean_command;
  Strings build_stale_signs;

  long test_timeout = 0;
  long test_jobs = 0;
  long test_memory = 0;
  Strings test_preload;
  Strings test_switches;
  Strings test_unset;

  std::string executor;
  Strings slurm_options;
  Strings slurm_build_options;
  long slurm_jobs = 0;
  long slurm_tries = 0;

  std::string nested_path;
  std::string nested_pin;
  Strings nested_lint_command;

  Strings lint_command;
  std::string commit_prefix;
  long search_builds = 0;

  Strings agent_command;
  long agent_timeout = 0;
  long agent_tries = 0;

  std::vector<LogPattern> report_patterns;

  fs::path source;  ///< The user's file, if there is one.

  bool is_pytorch() const { return !device.empty(); }
};

/// Reads `file`, if given, over the profile that it names, else over the one that suits the checkout at `root`.
Settings load_settings(const fs::path& root, const std::optional<fs::path>& file);
/// The same from TOML text; `origin` names it in errors.
Settings parse_settings(const fs::path& root, std::string_view text, const std::string& origin);
/// Every setting, as TOML that parse_settings reads back.
std::string settings_text(const Settings& settings);
Strings setting_names();

}  // namespace nightfix
