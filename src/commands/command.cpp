#include "commands/command.hpp"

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

Checkout open_checkout(const Arguments& arguments) {
  return Checkout::open(repo_folder(arguments), config_file(arguments));
}

std::optional<Checkout> find_checkout(const Arguments& arguments) {
  return Checkout::find(repo_folder(arguments), config_file(arguments));
}

}  // namespace nightfix
