#include "build/clean.hpp"

#include <fmt/format.h>
#include <glob.h>
#include <re2/re2.h>

#include <set>

#include "build/build_log.hpp"
#include "util/error.hpp"

namespace nightfix {
namespace {

void add_glob_matches(const fs::path& root, const std::string& pattern, std::set<std::string>& paths) {
  std::string folder = root.string() + "/";
  const std::size_t prefix = folder.size();
  RE2::GlobalReplace(&folder, R"([\\*?\[])", R"(\\\0)");
  glob_t found{};
  ::glob((folder + pattern).c_str(), 0, nullptr, &found);
  for (std::size_t index = 0; index < found.gl_pathc; ++index) {
    const std::string path = std::string(found.gl_pathv[index]).substr(prefix);
    paths.insert(path.substr(0, path.find_last_not_of('/') + 1));
  }
  ::globfree(&found);
}

/// What PyTorch's clean would delete. Its versions strip a leading "/" alone, or every leading "." and "/".
std::set<std::string> paths_in_reach(const fs::path& root) {
  std::set<std::string> paths;
  for (const std::string& line : lines_of(read_file_if_present(root / ".gitignore").value_or(""))) {
    if (contains(line, "BEGIN NOT-CLEAN-FILES")) {
      break;
    }
    for (const char* stripped : {"/", "./"}) {
      if (const auto start = line.find_first_not_of(stripped); start != std::string::npos && !line.starts_with('#')) {
        add_glob_matches(root, line.substr(start), paths);
      }
    }
  }
  return paths;
}

bool is_environment_or_clone(const fs::path& folder) {
  return std::ranges::any_of(std::array{"pyvenv.cfg", "conda-meta", ".git"},
                             [&](const char* mark) { return fs::exists(folder / mark); });
}

bool holds_an_environment_or_clone(const fs::path& folder) {
  std::error_code not_a_folder;
  return std::any_of(fs::directory_iterator(folder, not_a_folder), {}, is_environment_or_clone);
}

class Disposal {
 public:
  explicit Disposal(const Checkout& checkout) : checkout_(checkout), tracked_(checkout.tracked_files()) {
    std::ranges::sort(tracked_);
  }

  /// Sorts a path, or the parts of a folder that is partly precious, into the two lists.
  void consider(const std::string& path) {
    const fs::path full = checkout_.root() / path;
    const auto next = std::ranges::lower_bound(tracked_, path + "/");
    const bool holds_tracked = next != tracked_.end() && next->starts_with(path + "/");
    if (!matches_any(path, checkout_.settings.build_outputs) || std::ranges::binary_search(tracked_, path) ||
        !is_inside(full.parent_path(), checkout_.root()) || is_environment_or_clone(full)) {
      precious.push_back(path);
    } else if (!fs::is_symlink(full) && (holds_tracked || holds_an_environment_or_clone(full))) {
      for (const auto& entry : fs::directory_iterator(full)) {
        consider(path + "/" + entry.path().filename().string());
      }
    } else {
      output.push_back(path);
    }
  }

  Strings precious;
  Strings output;

 private:
  const Checkout& checkout_;
  Strings tracked_;
};

Strings clean_command(const Checkout& checkout) {
  if (!checkout.settings.build_clean_command.empty()) {
    return checkout.settings.build_clean_command;
  }
  static const RE2 kScikitBuild(R"((?m)^\s*build-backend\s*=\s*["']scikit_build_core)");
  const bool has_own_setup =
      fs::exists(checkout.root() / "setup.py") &&
      !RE2::PartialMatch(read_file_if_present(checkout.root() / "pyproject.toml").value_or(""), kScikitBuild);
  return has_own_setup ? Strings{"{python}", "setup.py", "clean"} : Strings{"spin", "clean"};
}

}  // namespace

bool can_clean(const Checkout& checkout) {
  return checkout.settings.is_pytorch() || !checkout.settings.build_clean_command.empty();
}

void clean_build(const Checkout& checkout) {
  Disposal disposal(checkout);
  if (checkout.settings.is_pytorch()) {
    // Made now, so that it is among the things that must survive.
    checkout.scratch_dir();
    for (const std::string& path : paths_in_reach(checkout.root())) {
      disposal.consider(path);
    }
  }
  Command command = checkout.command(clean_command(checkout));
  if (!disposal.precious.empty()) {
    say(fmt::format("`{}` would also delete {}, so nightfix deletes the build output itself", shell_words(command.argv),
                    shorten(join(disposal.precious, ", "), 200)));
    for (const std::string& path : disposal.output) {
      fs::remove_all(checkout.root() / path);
    }
    return;
  }
  command.activity = "build";
  BuildLog log(checkout, "clean", command);
  command.on_line = [&](std::string_view line) { log.add(line); };
  if (!run(command).ok()) {
    throw Error(fmt::format("`{}` failed: {}", shell_words(command.argv), log.first_error()),
                fmt::format("See {}. Set build.clean_command, or go on without a clean by giving --no-clean.",
                            log.path().string()));
  }
}

}  // namespace nightfix
