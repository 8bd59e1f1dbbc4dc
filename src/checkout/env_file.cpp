#include "checkout/env_file.hpp"

#include <fmt/format.h>

#include "util/error.hpp"
#include "util/progress.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

constexpr double kSourcingTimeoutSeconds = 300;

// Vendor scripts read "$@" and unset variables, and return 3 when sourced twice: so no arguments, no -e or -u,
// and the status is ignored. -a exports plain NAME=value lines. A file with a syntax error would be half applied.
constexpr const char* kSourcingScript = R"(
"$BASH" -O extglob -n "$NIGHTFIX_ENV_FILE" || exit
exec 9>&1 >&2
set -a
. "$NIGHTFIX_ENV_FILE" 9>&-
unset NIGHTFIX_ENV_FILE
command -p env -0 >&9
)";

}  // namespace

Environment source_env_file(const fs::path& file, const fs::path& folder) {
  const auto script = read_file_if_present(file);
  if (!script) {
    throw Error(fmt::format("the env file {} is missing", file.string()),
                "Run `nightfix init`, or correct `env_file` in the settings.");
  }
  // bash would take a Windows editor's marks into the values.
  const std::string clean = replace_all(replace_all(*script, "\r\n", "\n"), "\xEF\xBB\xBF", "");
  const TempDir temporary;
  fs::path sourced = file;
  if (clean != *script) {
    sourced = temporary.path() / file.filename();
    write_file(sourced, clean);
  }
  Environment before = current_environment();
  before["NIGHTFIX_ENV_FILE"] = sourced.string();
  const Finished shell = run({.argv = {"bash", "--norc", "-c", kSourcingScript},
                              .cwd = folder,
                              .environment = before,
                              .timeout_seconds = kSourcingTimeoutSeconds});
  if (!shell.ok() || shell.out.empty()) {
    // bash quotes the offending line after its complaint, and that line may hold a token.
    throw Error(fmt::format("sourcing {} did not finish: {}", file.string(), without_secrets(first_line(shell.err))),
                "Correct it until `source` on it works in bash and does not exit.");
  }
  Environment environment;
  for (const std::string& entry : split(shell.out, '\0')) {
    const auto equals = entry.find('=');
    environment[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  remember_secrets(environment);
  for (const std::string& line : lines_of(shell.err)) {
    if (line.ends_with("No such file or directory") || line.ends_with("command not found")) {
      say("warning: " + without_secrets(line));
    }
  }
  return environment;
}

}  // namespace nightfix
