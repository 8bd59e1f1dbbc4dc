#include "checkout/checkout.hpp"

#include <fmt/format.h>

#include "checkout/env_file.hpp"
#include "checkout/remote.hpp"
#include "util/error.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

constexpr const char* kOwnSettingsFile = "nightfix.toml";
constexpr const char* kHeldSettingsFolder = "held-settings";

}  // namespace

Checkout::Checkout(Git repository, const std::optional<fs::path>& config)
    : git(std::move(repository)), state_dir_(git.directory() / "nightfix") {
  std::optional<fs::path> file = config ? config : root() / kOwnSettingsFile;
  if (const fs::path held = held_settings_file(read_file_if_present(root() / kOwnSettingsFile));
      !config && fs::exists(fs::symlink_status(held))) {
    if (const std::string branch = git.branch(); branch.empty() || branch.starts_with("fix-")) {
      file = fs::is_symlink(held) ? fs::read_symlink(held) : held;
    }
  }
  if (!config && !fs::exists(*file)) {
    file = fs::exists(remembered_settings_file()) ? std::optional(remembered_settings_file()) : std::nullopt;
  }
  settings = load_settings(root(), file);
  if (file && (*file == root() / kOwnSettingsFile || file->parent_path().filename() == kHeldSettingsFolder)) {
    own_settings_text_ = read_file(*file);
  }
}

fs::path Checkout::held_settings_file(const std::optional<std::string>& checked_out_text) const {
  return state_dir_ / kHeldSettingsFolder / (checked_out_text ? digest(*checked_out_text) : "none");
}

void Checkout::hold_settings_at(const std::string& commit) const {
  const fs::path held = held_settings_file(git.file_at(commit, kOwnSettingsFile));
  if (fs::is_symlink(held) || !own_settings_text_) {
    fs::remove(held);
  }
  if (own_settings_text_) {
    write_file(held, *own_settings_text_);
  } else {
    fs::create_directories(held.parent_path());
    fs::create_symlink(settings.source.empty() ? remembered_settings_file() : settings.source, held);
  }
}

std::optional<Checkout> Checkout::find(const fs::path& folder, const std::optional<fs::path>& config) {
  if (!fs::is_directory(folder)) {
    throw Error(fmt::format("there is no folder {}", folder.string()), "Give --repo the checkout's folder.");
  }
  auto repository = Git::containing(folder);
  return repository ? std::optional(Checkout(std::move(*repository), config)) : std::nullopt;
}

Checkout Checkout::open(const fs::path& folder, const std::optional<fs::path>& config) {
  if (auto checkout = find(folder, config)) {
    return std::move(*checkout);
  }
  throw Error(fmt::format("{} is not in a git checkout", fs::weakly_canonical(fs::absolute(folder)).string()),
              "Run nightfix in the project's checkout, or name it with --repo.");
}

std::optional<Git> Checkout::nested() const {
  const fs::path folder = root() / settings.nested_path;
  return !settings.nested_path.empty() && fs::exists(folder / ".git") ? std::optional(Git(folder)) : std::nullopt;
}

std::vector<std::pair<Git, std::string>> Checkout::repositories() const {
  std::vector<std::pair<Git, std::string>> all{{git, ""}};
  if (const auto inner = nested()) {
    all.emplace_back(*inner, settings.nested_path + "/");
  }
  return all;
}

OwnedPath Checkout::owner_of(const std::string& path) const {
  const std::string prefix = settings.nested_path + "/";
  if (const auto inner = nested(); inner && path.starts_with(prefix)) {
    return {*inner, path.substr(prefix.size()), true};
  }
  return {git, path, false};
}

Strings Checkout::tracked_files() const {
  Strings files;
  for (const auto& [repository, prefix] : repositories()) {
    for (const std::string& file : repository.tracked_files()) {
      files.push_back(prefix + file);
    }
  }
  return files;
}

std::string Checkout::trunk() const { return settings.trunk.empty() ? default_branch(git) : settings.trunk; }

fs::path Checkout::scratch_dir() const {
  fs::path folder = root() / "agent_space/nightfix";
  // A folder that ignores itself needs no change to the project's or the user's ignore files.
  if (!fs::exists(folder / ".gitignore")) {
    write_file(folder / ".gitignore", "*\n");
  }
  return folder;
}

std::optional<fs::path> Checkout::env_file() const {
  if (!settings.env_file.empty()) {
    return root() / settings.env_file;
  }
  for (const char* usual : {".env", "build_pytorch.env"}) {
    if (settings.is_pytorch() && fs::is_regular_file(root() / usual)) {
      return root() / usual;
    }
  }
  return std::nullopt;
}

const Environment& Checkout::environment() const {
  if (!environment_) {
    const auto file = env_file();
    environment_ = file ? source_env_file(*file, root()) : current_environment();
    remember_secrets(*environment_, settings.build_switches);
    // Tools such as spin are installed beside the interpreter.
    if (contains(settings.python, "/")) {
      (*environment_)["PATH"] += ":" + (root() / settings.python).parent_path().string();
    }
  }
  return *environment_;
}

fs::path Checkout::python() const {
  for (const std::string& name : settings.python.empty() ? Strings{"python", "python3"} : Strings{settings.python}) {
    if (const auto program = find_program(name, environment(), root())) {
      return *program;
    }
  }
  throw Error(
      fmt::format("cannot find {}", settings.python.empty() ? "Python" : "the Python `" + settings.python + "`"),
      "Activate the project's environment, or set `python` in the settings.");
}

Command Checkout::command(Strings argv) const {
  if (has(argv, "{python}")) {
    std::ranges::replace(argv, std::string("{python}"), python().string());
  }
  return {.argv = std::move(argv), .cwd = root(), .environment = environment(), .merge_output = true};
}

}  // namespace nightfix
