#include "cli/command_line.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include "cli/help.hpp"
#include "util/error.hpp"

namespace nightfix {
namespace {

// What getopt_long returns.
constexpr int kLongOption = 0;
constexpr int kOperand = 1;
constexpr int kMissingValue = ':';

std::string with_guess(const std::string& word, const Strings& names, const std::string& otherwise) {
  const auto begun = std::ranges::find_if(names, [&](const auto& name) { return name.starts_with(word); });
  const auto guess = word.size() > 2 && begun != names.end() ? *begun : closest(word, names);
  return guess ? fmt::format("Did you mean `{}`? {}", *guess, otherwise) : otherwise;
}

class CommandLineReader {
 public:
  CommandLineReader(const Strings& words, const std::vector<CommandSpec>& commands)
      : commands_(commands), words_(words), flags_(common_options()) {
    words_.insert(words_.begin(), "nightfix");
    flags_.push_back({"help", OptionKind::flag, "", ""});
    flags_.push_back({"version", OptionKind::flag, "", ""});
  }

  Invocation read() {
    std::vector<char*> argv;
    for (std::string& word : words_) {
      argv.push_back(word.data());
    }
    opterr = optind = 0;
    for (std::size_t at = 1; at < argv.size() && words_[at] != "--"; at = static_cast<std::size_t>(optind)) {
      // The command's own options join the table once it has been named.
      const int found = getopt_long(static_cast<int>(argv.size()), argv.data(), "-:", table().data(), nullptr);
      if (found == kOperand) {
        take_operand(words_[at]);
      } else {
        take_option(words_[at] == "-h" ? "--help" : words_[at], found);
      }
    }
    for (auto at = static_cast<std::size_t>(std::max(optind, 1)) + 1; at < words_.size(); ++at) {
      take_operand(words_[at]);
    }
    return finished();
  }

 private:
  std::vector<option> table() const {
    std::vector<option> entries;
    for (const Option& flag : flags_) {
      entries.push_back(
          {flag.name.c_str(), flag.kind == OptionKind::flag ? no_argument : required_argument, nullptr, kLongOption});
    }
    entries.emplace_back();
    return entries;
  }

  std::string see_help() const {
    return command_ == nullptr ? "`nightfix --help` lists the commands."
                               : fmt::format("`nightfix {} --help` has examples.", command_->name);
  }

  void take_operand(const std::string& word) {
    if (command_ != nullptr) {
      operands_.push_back(word);
      return;
    }
    command_ = &command_named(word, commands_);
    std::ranges::copy_if(command_->options, std::back_inserter(flags_),
                         [](const Option& option) { return option.kind != OptionKind::operands; });
  }

  void take_option(const std::string& word, int found) {
    const std::string spelling = word.substr(0, word.find('='));
    Strings spellings;
    for (const Option& flag : flags_) {
      spellings.push_back("--" + flag.name);
    }
    // An abbreviation is refused too: a script that used one would break when an option is added.
    if (!has(spellings, spelling)) {
      throw Error(command_ == nullptr ? fmt::format("there is no option {} before the command", spelling)
                                      : fmt::format("`{}` has no option {}", command_->name, spelling),
                  with_guess(spelling, spellings, see_help()));
    }
    const Option& flag = *std::ranges::find(flags_, spelling.substr(2), &Option::name);
    Strings& values = arguments_.values[flag.name];
    if (flag.kind == OptionKind::flag) {
      if (word != spelling) {
        throw Error(spelling + " takes no value", "Give it alone, or leave it out.");
      }
      return;
    }
    const std::string value = found == kMissingValue ? "" : optarg;
    if (word == spelling && value.starts_with("--")) {
      throw Error(fmt::format("{} needs a {}, but {} follows it", spelling, flag.value_name, value),
                  fmt::format("If that is the value, write {}={}.", spelling, value));
    }
    values.push_back(value);
  }

  Invocation finished() {
    if (arguments_.flag("version")) {
      return {&command_named("version", commands_), {}};
    }
    if (arguments_.flag("help")) {
      return {&command_named("help", commands_),
              {{{"command", command_ != nullptr ? Strings{command_->name} : Strings()}}}};
    }
    if (command_ == nullptr) {
      throw Error("no command was given", "`nightfix run REPORT` fixes a report's failures. " + see_help());
    }
    if (!operands_.empty()) {
      const auto taker = std::ranges::find(command_->options, OptionKind::operands, &Option::kind);
      if (taker == command_->options.end()) {
        throw Error(fmt::format("`{}` takes only options, but was given `{}`", command_->name, operands_[0]),
                    see_help());
      }
      arguments_.values[taker->name] = operands_;
    }
    for (const Option& option : options_of(*command_)) {
      require_valid(option);
    }
    return {command_, arguments_};
  }

  void require_valid(const Option& option) const {
    constexpr std::size_t kMostDigits = 9;
    // An empty value is most often a shell variable that was not set.
    if ((option.required && !arguments_.flag(option.name)) || has(arguments_.list(option.name), "")) {
      throw Error(fmt::format("`{}` needs {}{}", command_->name, usage_of(option),
                              arguments_.flag(option.name) ? ", and it must not be empty" : ""),
                  see_help());
    }
    for (const std::string& value : arguments_.list(option.name)) {
      if (option.kind == OptionKind::number &&
          (value.size() > kMostDigits || value.find_first_not_of("0123456789") != std::string::npos)) {
        throw Error(fmt::format("--{} needs a whole number from 0 to 999999999, not `{}`", option.name, value),
                    see_help());
      }
    }
  }

  const std::vector<CommandSpec>& commands_;
  Strings words_;
  std::vector<Option> flags_;
  const CommandSpec* command_ = nullptr;
  Strings operands_;
  Arguments arguments_;
};

}  // namespace

Invocation parse_command_line(const Strings& words, const std::vector<CommandSpec>& commands) {
  return CommandLineReader(words, commands).read();
}

const CommandSpec& command_named(const std::string& name, const std::vector<CommandSpec>& commands) {
  Strings names;
  for (const CommandSpec& command : commands) {
    if (command.name == name) {
      return command;
    }
    names.push_back(command.name);
  }
  throw Error(fmt::format("there is no command `{}`", name),
              with_guess(name, names, "`nightfix --help` lists the commands."));
}

}  // namespace nightfix
