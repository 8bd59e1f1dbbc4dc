#include "build/stamp.hpp"

#include <fmt/format.h>

#include "build/headers.hpp"

namespace nightfix {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Snapshot, tree, nested_tree, others)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(BuildStamp, is_complete, id, head, sources, toolchain, recipe, outputs,
                                                unbuilt_changes)

namespace {

/// Files that tests, linters and editors also write, and that say nothing about the build.
bool is_bystander(const Checkout& checkout, const std::string& path) {
  static const Strings kBystanders{"*/",         "*__pycache__/*", "agent_space/*", "*.log",
                                   ".*_cache/*", "*/.*_cache/*",   "*.swp",         "*~"};
  return matches_any(path, kBystanders) || matches_any(path, checkout.settings.build_unaffected_by);
}

Strings possible_outputs(const Checkout& checkout) {
  Strings files;
  for (const auto& [repository, prefix] : checkout.repositories()) {
    for (const std::string& path : split(repository.output({"ls-files", "-z", "--others"}), '\0')) {
      if (!is_bystander(checkout, prefix + path)) {
        files.push_back(repository.root().native() + "/" + path);
      }
    }
  }
  std::error_code absent;
  if (checkout.settings.is_pytorch()) {
    for (const auto& entry : fs::recursive_directory_iterator(site_packages(checkout) / "torch", absent)) {
      if (!entry.is_directory() && entry.path().extension() != ".pyc") {
        files.push_back(entry.path());
      }
    }
  }
  return files;
}

}  // namespace

Json stamp_json(const BuildStamp& stamp) { return stamp; }

std::optional<BuildStamp> stamp_from_json(const Json& json) { return json.get<std::optional<BuildStamp>>(); }

std::map<std::string, std::string> describe_toolchain(const Checkout& checkout, const Environment& environment) {
  std::map<std::string, std::string> parts;
  for (const auto& [name, value] : environment) {
    // These say how a build is run or which CI job ran it, not what comes out.
    if (matches_any(name, checkout.settings.build_switches) &&
        !matches_any(name, {"*_PARALLEL_LEVEL", "*_LAUNCHER", "BUILD_ID", "BUILD_NUMBER", "BUILD_TAG", "BUILD_URL",
                            "BUILD_DISPLAY_NAME"})) {
      parts[name] = digest(value);
    }
  }
  Strings tools{"cc", "c++", value_of(environment, "CC"), value_of(environment, "CXX")};
  if (checkout.settings.is_pytorch()) {
    tools.insert(tools.end(), {checkout.settings.device == "xpu" ? "icpx" : "nvcc", checkout.python().string()});
  }
  for (const std::string& tool : tools) {
    if (const auto program = find_program(tool, environment, checkout.root())) {
      parts[fs::path(tool).filename()] =
          fmt::format("{} {} {}", fs::canonical(*program).string(), fs::file_size(*program),
                      fs::last_write_time(*program).time_since_epoch().count());
    }
  }
  return parts;
}

std::string describe_recipe(const Checkout& checkout) {
  const auto env_file = checkout.env_file();
  return digest(checkout.root().string() + shell_words(checkout.command(checkout.settings.build_command).argv) +
                (env_file ? read_file(*env_file) : ""));
}

bool is_debug_build(const Checkout& checkout) {
  const auto is_set = [&](const char* name, const Strings& values) {
    return has(values, lower(value_of(checkout.environment(), name)));
  };
  const Strings on{"1", "on", "true", "yes"};
  return checkout.settings.device == "xpu" && (is_set("DEBUG", on) || is_set("REL_WITH_DEB_INFO", on) ||
                                               is_set("CMAKE_BUILD_TYPE", {"debug", "relwithdebinfo"}));
}

void record_outputs(const Checkout& checkout, ChangeTime start, BuildStamp& stamp) {
  std::map<std::string, std::string> outputs;
  for (const std::string& file : possible_outputs(checkout)) {
    if (change_time(file) >= start || stamp.outputs.contains(file)) {
      outputs[file] = file_identity(file);
    }
  }
  stamp.outputs = std::move(outputs);
}

Strings altered_outputs(const BuildStamp& stamp) {
  Strings altered;
  for (const auto& [file, identity] : stamp.outputs) {
    if (file_identity(file) != identity) {
      altered.push_back(file);
    }
  }
  return altered;
}

void remove_altered_outputs(const Checkout& checkout, const BuildStamp& stamp) {
  std::string candidates;
  for (const std::string& file : altered_outputs(stamp)) {
    const std::string path = fs::path(file).lexically_relative(checkout.root());
    // Without its log ninja would build everything again.
    if (matches_any(path, checkout.settings.build_outputs) && !matches_any(path, {"../*", "*/.ninja_*"})) {
      candidates += path + '\0';
    }
  }
  if (candidates.empty()) {
    return;
  }
  const Finished ignored =
      checkout.git.attempt({"--no-literal-pathspecs", "check-ignore", "--stdin", "-z"}, candidates);
  for (const std::string& path : split(ignored.out, '\0')) {
    fs::remove(checkout.root() / path);
  }
}

}  // namespace nightfix
