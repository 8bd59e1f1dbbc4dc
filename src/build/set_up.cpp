#include "build/set_up.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "build/intel_gpu.hpp"
#include "util/error.hpp"
#include "util/json.hpp"

namespace nightfix {
namespace {

fs::path choose_oneapi(std::string given) {
  if (const auto found = find_oneapi(current_environment()); found && given.empty()) {
    return *found;
  }
  if (given.empty() && ::isatty(STDIN_FILENO) != 0) {
    std::cerr << "Where is oneAPI installed (the folder that holds compiler/)? ";
    std::getline(std::cin, given);
  }
  if (given.empty() || oneapi_scripts(given).empty()) {
    throw Error(given.empty() ? "cannot find oneAPI in ONEAPI_ROOT, /opt/intel/oneapi or ~/intel/oneapi"
                              : given + " holds no compiler/latest/env/vars.sh",
                "Install Intel's Deep Learning Essentials, or name its folder with --oneapi DIR.");
  }
  return fs::absolute(given);
}

std::string choose_architectures(const std::string& given, const Strings& gpus) {
  if (given != "auto") {
    return given;
  }
  Strings known;
  for (const std::string& gpu : gpus) {
    if (!gpu.starts_with("0x")) {
      add_once(known, gpu);
    }
  }
  if (known.empty()) {
    throw Error("this machine has no Intel GPU that nightfix knows",
                "Leave --arch out, or name the architectures, as in --arch pvc,bmg.");
  }
  return join(known, ",");
}

std::string env_file_text(const SetUpChoices& choices, const Strings& gpus) {
  std::string text = "# Sourced by nightfix before it builds or tests.\n";
  for (const fs::path& script : oneapi_scripts(choose_oneapi(choices.oneapi))) {
    text += shell_words({"source", script}) + "\n";
  }
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const std::string prefix = value_of(current_environment(), variable); !prefix.empty()) {
      text += fmt::format("export PATH={}:\"$PATH\"\n", shell_words({prefix + "/bin"}));
      break;
    }
  }
  text += "export USE_XPU=1\nexport USE_CUDA=0\n";
  if (const std::string list = choose_architectures(choices.architectures, gpus); !list.empty()) {
    text += fmt::format("export TORCH_XPU_ARCH_LIST={}\n", shell_words({list}));
  }
  return text;
}

/// So that `git add -A` cannot stage it.
void exclude_from_git(const Git& repository, const fs::path& file) {
  const fs::path excludes = repository.root() / repository.line({"rev-parse", "--git-path", "info/exclude"});
  AppendFile(excludes).write(fmt::format("\n/{}\n", file.lexically_relative(repository.root()).string()));
}

}  // namespace

SetUpResult set_up(const Checkout& checkout, const SetUpChoices& choices) {
  SetUpResult result{.written = {}, .kept = {}, .gpus = intel_gpus()};
  if (checkout.settings.device == "xpu") {
    const fs::path file = checkout.env_file().value_or(checkout.root() / "build_pytorch.env");
    if (fs::exists(fs::symlink_status(file))) {
      result.kept.push_back(file);
    } else {
      write_file(file, env_file_text(choices, result.gpus));
      exclude_from_git(checkout.git, file);
      result.written.push_back(file);
    }
  }
  const fs::path& given = checkout.settings.source;
  const fs::path remembered = checkout.remembered_settings_file();
  if (const fs::path own = checkout.root() / "nightfix.toml"; fs::exists(own) || fs::exists(remembered)) {
    result.kept.push_back(fs::exists(own) ? own : remembered);
  } else {
    write_file(remembered, given.empty() ? fmt::format("# `nightfix config` lists every setting.\nprofile = {}\n",
                                                       json_text(checkout.settings.profile))
                                         : read_file(given));
    result.written.push_back(remembered);
  }
  return result;
}

}  // namespace nightfix
