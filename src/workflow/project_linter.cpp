#include "workflow/project_linter.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

namespace nightfix {
namespace {

constexpr std::array kPinnedLinters{"ruff",   "clang-format", "clang-tidy", "black",     "isort",
                                    "flake8", "mypy",         "yamllint",   "lintrunner"};
constexpr std::array kFilesWithPins{".pre-commit-config.yaml", ".lintrunner.toml",     ".spin/cmds.py",
                                    "pyproject.toml",          "requirements-dev.txt", "requirements-lint.txt"};

std::string root_file(const Checkout& checkout, const char* name) {
  return read_file_if_present(checkout.root() / name).value_or("");
}

/// From a requirement such as `ruff==0.12.3`, or the `rev` of a hook repository named after the tool.
std::string pinned_version(const std::string& text, const std::string& tool) {
  std::string version;
  RE2::PartialMatch(
      text,
      fmt::format(
          R"((?:\b{0}(?:==|@)|repo: *\S*[/-]{0}(?:-pre-commit)?(?:\.git)?["']?\s+rev: *["']?v?)(\d+(?:\.\d+)+))", tool),
      &version);
  return version;
}

/// These linters install the pinned tools for themselves, and then do not use the PATH's.
bool brings_own_copy(const Checkout& checkout, const Strings& linter, const std::string& tool) {
  if (linter.front() == "spin") {
    return true;
  }
  if (!is_pre_commit(linter)) {
    return false;
  }
  const Environment& environment = checkout.environment();
  const std::string cache = value_of(environment, "XDG_CACHE_HOME");
  fs::path store = value_of(environment, "PRE_COMMIT_HOME");
  store = store.empty() ? fs::path(cache.empty() ? value_of(environment, "HOME") + "/.cache" : cache) / "pre-commit"
                        : store;
  std::error_code missing;
  for (const auto& repository : fs::directory_iterator(store, missing)) {
    for (const auto& folder : fs::directory_iterator(repository.path(), missing)) {
      if (folder.path().filename().string().starts_with("py_env") && fs::exists(folder.path() / "bin" / tool)) {
        return true;
      }
    }
  }
  return false;
}

std::string installed_version(const Checkout& checkout, const std::string& tool) {
  std::string version;
  if (find_program(tool, checkout.environment(), checkout.root())) {
    Command command = checkout.command({tool, "--version"});
    command.timeout_seconds = 30;
    RE2::PartialMatch(run(command).out, R"((\d+(?:\.\d+)+))", &version);
  }
  return version;
}

}  // namespace

Strings project_linter(const Checkout& checkout) {
  if (!checkout.settings.lint_command.empty()) {
    return checkout.settings.lint_command;
  }
  if (fs::exists(checkout.root() / ".pre-commit-config.yaml")) {
    return {"pre-commit", "run", "--files"};
  }
  if (contains(root_file(checkout, ".spin/cmds.py"), "def fixlint")) {
    return {"spin", "fixlint"};
  }
  return fs::exists(checkout.root() / ".lintrunner.toml") ? Strings{"lintrunner", "-a"} : Strings();
}

bool is_pre_commit(const Strings& linter) {
  return has(linter, "pre_commit") || fs::path(linter.at(0)).filename() == "pre-commit";
}

bool stops_at_first_failure(const Checkout& checkout) {
  return is_pre_commit(checkout.settings.lint_command) &&
         RE2::PartialMatch(root_file(checkout, ".pre-commit-config.yaml"), R"((?m)^[^#\n]*fail_fast\W+true)");
}

Strings linter_version_warnings(const Checkout& checkout, const Strings& linter) {
  Strings warnings;
  for (const std::string tool : kPinnedLinters) {
    for (const char* file : kFilesWithPins) {
      const std::string pinned = pinned_version(root_file(checkout, file), tool);
      if (pinned.empty() || brings_own_copy(checkout, linter, tool)) {
        continue;
      }
      if (const std::string here = installed_version(checkout, tool); !here.empty() && here != pinned) {
        warnings.push_back(fmt::format("{} is version {} here, but {} pins {}, so CI may judge differently.", tool,
                                       here, file, pinned));
      }
      break;
    }
  }
  return warnings;
}

}  // namespace nightfix
