#include "commands/command.hpp"

#include "util/error.hpp"

namespace nightfix {
namespace {

fs::path repo_folder(const Arguments& arguments) { return arguments.flag("repo") ? arguments.text("repo") : "."; }

std::optional<fs::path> config_file(const Arguments& arguments) {
  return arguments.flag("config") ? std::optional(fs::absolute(arguments.text("config"))) : std::nullopt;
}

}  // namespace

std::vector<Option> common_options() {
  return {
      {"repo", OptionKind::text, "DIR", "The checkout (default: the one that holds the current folder)"},
      {"config", OptionKind::text, "FILE", "The settings (default: the checkout's nightfix.toml, if any)"},
      {"json", OptionKind::flag, "", "Print one JSON object; progress goes to standard error"},
      {"offline", OptionKind::flag, "", "Make no request to GitHub's API"},
  };
}

std::vector<Option> options_of(const CommandSpec& command) {
  std::vector<Option> options = command.options;
  std::ranges::copy(common_options(), std::back_inserter(options));
  return options;
}

std::vector<Option> with_running_options(std::vector<Option> options) {
  options.push_back({"jobs", OptionKind::number, "N", "Tests at a time (default: one for each GPU, else each core)"});
  options.push_back({"executor", OptionKind::text, "NAME", "Where builds and tests run: local (default) or slurm"});
  return options;
}

Checkout open_checkout(const Arguments& arguments) {
  Checkout checkout = Checkout::open(repo_folder(arguments), config_file(arguments));
  Settings& settings = checkout.settings;
  settings.test_jobs = arguments.number("jobs").value_or(settings.test_jobs);
  settings.executor = arguments.flag("executor") ? arguments.text("executor") : settings.executor;
  if (settings.test_jobs < 0) {
    throw Error("--jobs cannot be negative", "Give the number of tests to run at a time, or 0 for the default.");
  }
  if (settings.executor != "local" && settings.executor != "slurm") {
    throw Error("there is no executor `" + settings.executor + "`", "Use local or slurm.");
  }
  return checkout;
}

std::optional<Checkout> find_checkout(const Arguments& arguments) {
  return Checkout::find(repo_folder(arguments), config_file(arguments));
}

}  // namespace nightfix
