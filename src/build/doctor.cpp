#include "build/doctor.hpp"

#include <fmt/format.h>

#include "build/intel_gpu.hpp"
#include "build/pin.hpp"
#include "util/embedded.hpp"
#include "util/error.hpp"
#include "util/json.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

using Checks = std::vector<Check>;

constexpr double kGibibyte = 1U << 30U;
constexpr double kGibibytesForPytorch = 30;
constexpr double kGibibytesForAnything = 0.005;
constexpr double kInspectionTimeoutSeconds = 600;

Check check(std::string name, bool is_ok, Health otherwise, std::string detail, std::string remedy) {
  return {std::move(name), is_ok ? Health::ok : otherwise, std::move(detail), is_ok ? "" : std::move(remedy)};
}

Json inspect(const Checkout& checkout, const Strings& arguments) {
  Command command = checkout.command({"{python}", "-"});
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  command.input = embedded("doctor/inspect_python.py");
  // In the root, `import torch` would find the sources whether or not they are installed.
  command.cwd = "/";
  command.merge_output = false;
  command.timeout_seconds = kInspectionTimeoutSeconds;
  const Finished finished = run(command);
  const Json facts = parse_json(without_secrets(last_line(finished.out)));
  return facts.is_object() ? facts
                           : Json{{"error", fmt::format("Python ended with status {}: {}", finished.status,
                                                        without_secrets(last_line(finished.err)))}};
}

bool builds_with_pip(const Checkout& checkout) { return has(checkout.settings.build_command, "pip"); }

bool is_on_path(const Checkout& checkout, const std::string& program) {
  return program == "{python}" || find_program(program, checkout.environment(), checkout.root());
}

Check check_env_file(const Checkout& checkout) {
  try {
    checkout.environment();
  } catch (const Error& problem) {
    return {"env file", Health::failed, problem.what(), problem.next_step()};
  }
  const auto file = checkout.env_file();
  const bool is_needed =
      checkout.settings.device == "xpu" && builds_with_pip(checkout) && !is_on_path(checkout, "icpx");
  return check("env file", file || !is_needed, Health::failed,
               file ? file->string() : "there is no .env or build_pytorch.env",
               "Run `nightfix init`, which writes one that sets up oneAPI.");
}

Check check_python(const Checkout& checkout) {
  try {
    return {"Python", Health::ok, checkout.python()};
  } catch (const Error& problem) {
    return {"Python", Health::failed, problem.what(), problem.next_step()};
  }
}

Check check_program(const Checkout& checkout, const std::string& name, const Strings& command) {
  const bool is_found = command.empty() || is_on_path(checkout, command.front());
  return check(
      name + " command", is_found, Health::failed,
      command.empty() ? "none is set" : shell_words(command) + (is_found ? "" : ": the program is not on the PATH"),
      fmt::format("Install it, or change `{}.command` in the settings.", name));
}

Check check_disk(const Checkout& checkout) {
  const double free = static_cast<double>(fs::space(checkout.root()).available) / kGibibyte;
  return check("disk space", free >= (checkout.settings.is_pytorch() ? kGibibytesForPytorch : kGibibytesForAnything),
               free < kGibibytesForAnything ? Health::failed : Health::warning, fmt::format("{:.1f} GiB free", free),
               fmt::format("Free some; a PyTorch build can take {} GiB.", kGibibytesForPytorch));
}

Checks quick_checks(const Checkout& checkout, bool will_commit) {
  Checks checks{check_env_file(checkout)};
  if (checks.back().health == Health::failed) {
    return checks;
  }
  if (checkout.settings.is_pytorch()) {
    checks.push_back(check("PyTorch root", fs::exists(checkout.root() / "torch/__init__.py"), Health::failed,
                           checkout.root(), "Run nightfix in a PyTorch checkout, or set `profile = \"generic\"`."));
  }
  checks.insert(checks.end(),
                {check_python(checkout), check_program(checkout, "build", checkout.settings.build_command),
                 check_disk(checkout)});
  if (!will_commit) {
    return checks;
  }
  const Finished identity = checkout.git.attempt({"var", "GIT_COMMITTER_IDENT"});
  checks.push_back(
      check("git identity", identity.ok(), Health::failed,
            identity.ok() ? identity.out.substr(0, identity.out.find(" <")) : "git cannot name a committer",
            "Set user.name and user.email with `git config`."));
  checks.push_back(check_program(checkout, "lint", checkout.settings.lint_command));
  checks.push_back(check_program(checkout, "agent", checkout.settings.agent_command));
  return checks;
}

Check check_build_dependencies(const Checkout& checkout, const Json& packages) {
  Strings missing = packages.value("missing", Strings());
  std::ranges::replace(missing, std::string("yaml"), std::string("pyyaml"));
  for (const char* program : {"cmake", "ninja"}) {
    if (!is_on_path(checkout, program)) {
      missing.emplace_back(program);
    }
  }
  const bool lacks_pip = has(missing, "pip");
  return check(
      "build dependencies", missing.empty(), Health::failed,
      missing.empty() ? "pip, ninja, cmake, pyyaml, typing_extensions" : "missing: " + join(missing, ", "),
      fmt::format("Run `{}python -m pip install {}`.", lacks_pip ? "python -m ensurepip && " : "", join(missing, " ")));
}

Check check_submodules(const Checkout& checkout) {
  const Strings rows = lines_of(checkout.git.attempt({"submodule", "status"}).out);
  const auto behind = std::ranges::count_if(rows, [](const std::string& row) { return !row.starts_with(' '); });
  return check("submodules", behind == 0, Health::warning,
               fmt::format("{} of {} are at their commit", std::ssize(rows) - behind, rows.size()),
               "`nightfix build` updates them, as does `git submodule update --init --recursive`.");
}

Check check_nested(const Checkout& checkout) {
  const std::string name = fs::path(checkout.settings.nested_path).filename();
  const std::string pin = pinned_commit(checkout);
  const auto nested = checkout.nested();
  if (pin.empty() || !nested) {
    return pin.empty()
               ? Check{name, Health::failed, checkout.settings.nested_pin + " is missing or empty",
                       "Restore it with `git restore`."}
               : Check{name, Health::warning, "not cloned yet", "The first build clones it, and needs the network."};
  }
  return check(name, nested->resolve(pin) == nested->head(), Health::warning,
               fmt::format("at {}; the pin is {}", short_hash(nested->head()), short_hash(pin)),
               "`nightfix build` builds local work there as it stands, and otherwise checks out the pin.");
}

Check check_architectures(const Checkout& checkout) {
  const Strings gpus = intel_gpus();
  const std::string list = value_of(checkout.environment(), "TORCH_XPU_ARCH_LIST");
  if (gpus.empty()) {
    return {"GPU", Health::warning, "the kernel shows no Intel GPU",
            "Check the driver, and that you may read /dev/dri."};
  }
  const bool is_covered = list.empty() || std::ranges::any_of(gpus, [&](const std::string& gpu) {
                            return contains(list, gpu.substr(0, 3));
                          });
  return check("GPU", is_covered, Health::warning,
               fmt::format("{}; TORCH_XPU_ARCH_LIST is {}", join(gpus, ", "), list.empty() ? "unset" : list),
               "Unset TORCH_XPU_ARCH_LIST or add this GPU; until then its kernels are compiled on first use.");
}

Check check_triton(const Checkout& checkout, const Json& packages) {
  const auto pinned = [&](const char* file) {
    return first_line(read_file_if_present(checkout.root() / ".ci/docker" / file).value_or(""));
  };
  const std::string version = pinned("triton_xpu_version.txt");
  const std::string commit = pinned("ci_commit_pins/triton-xpu.txt").substr(0, 8);
  const Json tritons = packages.value("tritons", Json::object());
  const std::string installed = tritons.value("triton-xpu", tritons.value("pytorch-triton-xpu", ""));
  if (tritons.contains("triton")) {
    return {"Triton", Health::warning, "the package triton is installed, and clashes with triton-xpu",
            "Uninstall it, then run `USE_XPU=1 make triton`."};
  }
  const bool matches = !installed.empty() && installed.starts_with(version) &&
                       (!contains(installed, "+git") || contains(installed, commit));
  return check("Triton", matches, Health::warning,
               fmt::format("{}; the pin is {} {}", installed.empty() ? "not installed" : installed,
                           version.empty() ? "unknown" : version, commit),
               "Inductor's tests need the pinned one: run `USE_XPU=1 make triton`.");
}

Checks xpu_checks(const Checkout& checkout, const Json& packages) {
  const auto compiler = find_program("icpx", checkout.environment());
  const auto oneapi = find_oneapi(checkout.environment());
  return {
      check("oneAPI", compiler.has_value(), Health::warning, compiler ? compiler->string() : "icpx is not on the PATH",
            oneapi ? fmt::format("Source {} in the env file.", oneapi_scripts(*oneapi).front().string())
                   : "Install Intel's Deep Learning Essentials, and source its vars.sh in the env file."),
      check_architectures(checkout), check_triton(checkout, packages)};
}

}  // namespace

std::vector<Check> examine_built_torch(const Checkout& checkout) {
  const std::string& device = checkout.settings.device;
  if (device.empty()) {
    return {};
  }
  const Json facts = inspect(checkout, {"torch", device});
  const std::string file = facts.value("file", "");
  const std::string error = facts.value("error", "");
  Checks checks{check("torch", !file.empty() && is_inside(file, checkout.root() / "torch"), Health::failed,
                      file.empty() ? "does not import: " + error : "imports from " + file,
                      "Run `nightfix build`. An environment serves one checkout, so a worktree needs its own.")};
  if (file.empty()) {
    return checks;
  }
  if (!facts.value("compiled", true) && !facts.value("available", false)) {
    checks.push_back(
        {"device", Health::failed, "torch was built without " + upper(device),
         fmt::format("Export USE_{}=1 and set up its compiler in the env file, then run `nightfix build --clean`.",
                     upper(device))});
  } else if (!facts.value("available", false)) {
    checks.push_back({"device", Health::failed,
                      fmt::format("torch was built with {} but finds no device", upper(device)),
                      "Check the driver, your access to the GPU, and any variable that selects devices."});
  } else {
    const bool computes = facts.value("computes", false);
    checks.push_back(check("device", computes, Health::failed,
                           computes ? "a kernel runs on " + facts.value("name", device)
                                    : "a small kernel fails: " + (error.empty() ? "wrong values" : error),
                           "Reset the GPU, or check the driver against the build."));
  }
  return checks;
}

std::vector<Check> examine(const Checkout& checkout) {
  Checks checks = quick_checks(checkout, true);
  const auto append = [&](const Checks& more) { checks.insert(checks.end(), more.begin(), more.end()); };
  const auto python = std::ranges::find(checks, "Python", &Check::name);
  if (!checkout.settings.is_pytorch() || python == checks.end() || python->health != Health::ok) {
    return checks;
  }
  const Json packages = inspect(checkout, {"packages", "pip", "yaml", "typing_extensions"});
  append({check_build_dependencies(checkout, packages), check_submodules(checkout)});
  if (!checkout.settings.nested_pin.empty()) {
    append({check_nested(checkout)});
  }
  if (checkout.settings.device == "xpu") {
    append(xpu_checks(checkout, packages));
  }
  append(examine_built_torch(checkout));
  return checks;
}

void require_health(const std::vector<Check>& checks) {
  if (const auto failed = std::ranges::find(checks, Health::failed, &Check::health); failed != checks.end()) {
    throw Error(fmt::format("{}: {}", failed->name, failed->detail), failed->remedy);
  }
}

void require_ready(const Checkout& checkout) { require_health(quick_checks(checkout, true)); }

void require_buildable(const Checkout& checkout) { require_health(quick_checks(checkout, false)); }

}  // namespace nightfix
