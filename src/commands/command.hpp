#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "checkout/checkout.hpp"
#include "util/json.hpp"

namespace nightfix {

enum class OptionKind {
  flag,
  text,
  number,
  operands,  ///< The words after the command, such as REPORT...; at most one such option a command.
};

struct Option {
  std::string name;  ///< Without dashes.
  OptionKind kind = OptionKind::flag;
  std::string value_name;  ///< "REV", "REPORT"; empty for a flag.
  std::string help;
  bool required = false;
};

/// What the user gave, by option name.
struct Arguments {
  std::map<std::string, Strings> values;

  bool flag(const std::string& name) const { return values.contains(name); }
  Strings list(const std::string& name) const { return flag(name) ? values.at(name) : Strings(); }
  /// Empty if it was not given.
  std::string text(const std::string& name) const { return list(name).empty() ? "" : values.at(name).back(); }
  std::optional<long> number(const std::string& name) const {
    return flag(name) ? std::optional(std::stol(text(name))) : std::nullopt;
  }
};

struct Reply {
  Json json;         ///< Printed with --json.
  std::string text;  ///< Printed otherwise.
  int status = 0;
};

/// The one definition of a command, from which the command line, the manual page, the completions and the
/// MCP tools are all made.
struct CommandSpec {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  Strings examples;
  std::function<Reply(const Arguments&)> perform;
  bool read_only = false;  ///< It builds, runs and changes nothing, so an agent needs no leave to call it.
};

std::vector<CommandSpec> all_commands();
/// --repo, --config, --json and --offline, which every command takes.
std::vector<Option> common_options();
/// The command's own options, then the common ones.
std::vector<Option> options_of(const CommandSpec& command);

/// The options, with --jobs and --executor, for a command that builds or runs tests.
std::vector<Option> with_running_options(std::vector<Option> options);

/// The checkout that --repo and --config name, with --jobs and --executor applied to its settings.
Checkout open_checkout(const Arguments& arguments);
std::optional<Checkout> find_checkout(const Arguments& arguments);

}  // namespace nightfix
