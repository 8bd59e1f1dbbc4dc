#include "verify/lint.hpp"

#include "util/progress.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

/// One fixer's output can give the next one work.
constexpr int kMostLintPasses = 3;
constexpr double kLintTimeoutSeconds = 3600;

bool nested_has_own_linter(const Checkout& checkout, const Git& nested) {
  const Strings& command = checkout.settings.nested_lint_command;
  return !command.empty() && (command.front() != "lintrunner" || fs::exists(nested.root() / ".lintrunner.toml"));
}

}  // namespace

Strings paths_for_linter(const Strings& linter, Strings paths) {
  const std::string program = linter.size() > 2 && linter[1] == "-m"
                                  ? linter[2]
                                  : fs::path(linter.empty() ? "" : linter[0]).filename().string();
  Strings patterns{"*"};
  if (has(Strings{"ruff", "black", "isort", "flake8", "mypy", "pylint", "pyright", "autopep8", "yapf"}, program)) {
    patterns = {"*.py", "*.pyi"};
  } else if (program.starts_with("clang-")) {
    patterns = {"*.c",  "*.cc",  "*.cpp", "*.cxx", "*.h", "*.hh", "*.hpp",
                "*.cu", "*.cuh", "*.hip", "*.inl", "*.m", "*.mm"};
  }
  std::erase_if(paths, [&](const std::string& path) { return !matches_any(path, patterns); });
  return paths;
}

std::optional<Command> lint_command(const Checkout& checkout, const Strings& paths) {
  const OwnedPath first = checkout.owner_of(paths.empty() ? "" : paths.front());
  const bool runs_inside = first.is_nested && nested_has_own_linter(checkout, first.repository);
  Command command =
      checkout.command(runs_inside ? checkout.settings.nested_lint_command : checkout.settings.lint_command);
  const Strings suitable = paths_for_linter(command.argv, paths);
  // Without paths some linters rewrite the whole tree.
  if (command.argv.empty() || suitable.empty()) {
    return std::nullopt;
  }
  for (const std::string& path : suitable) {
    const std::string local = runs_inside ? checkout.owner_of(path).path : path;
    command.argv.push_back(local.starts_with('-') ? "./" + local : local);
  }
  command.cwd = runs_inside ? first.repository.root() : checkout.root();
  command.timeout_seconds = kLintTimeoutSeconds;
  command.activity = "lint";
  return command;
}

LintResult lint_files(const Checkout& checkout, Workspace& workspace, const Strings& paths) {
  const auto command = lint_command(checkout, paths);
  if (!command) {
    return {};
  }
  show_status("Linting " + shorten(join(paths, ", "), 100));
  const auto contents = [&] {
    std::vector<std::optional<std::string>> files;
    for (const std::string& path : paths) {
      files.push_back(read_file_if_present(checkout.root() / path));
    }
    return files;
  };
  Strings shown = command->argv;
  std::ranges::replace(shown, has(checkout.settings.lint_command, "{python}") ? checkout.python().string() : "python",
                       std::string("python"));
  LintResult result{.command = shell_words(shown), .is_clean = false};
  const Patch changes = workspace.capture(
      [&] {
        for (int pass = 0; pass < kMostLintPasses; ++pass) {
          const auto before = contents();
          const Finished finished = run(*command);
          result.findings = without_secrets(trim(finished.out));
          if (contents() == before) {
            result.is_clean = finished.ok();
            return;
          }
        }
      },
      paths);
  Patch elsewhere;
  std::ranges::partition_copy(changes, std::back_inserter(result.rewrites), std::back_inserter(elsewhere),
                              [&](const FileChange& change) { return has(paths, change.path); });
  workspace.set_aside(elsewhere, "changed-during-lint");
  return result;
}

}  // namespace nightfix
