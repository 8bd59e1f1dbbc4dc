#include "cli/manual.hpp"

#include <fmt/format.h>

#include "cli/help.hpp"
#include "util/embedded.hpp"
#include "util/version.hpp"

namespace nightfix {
namespace {

/// One line that roff shows as it is.
std::string roff_line(std::string_view text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq") + "\n";
}

std::string roff_options(const std::vector<Option>& options) {
  std::string text;
  for (const Option& option : options) {
    text += ".TP\n.B " + roff_line(usage_of(option)) + roff_line(option.help);
  }
  return text;
}

}  // namespace

std::string manual_page(const std::vector<CommandSpec>& commands) {
  std::string sections;
  for (const CommandSpec& command : commands) {
    sections += ".SS " + roff_line(usage_of(command)) + roff_line(command.summary + ".") +
                roff_options(command.options) + ".PP\n.RS\n.EX\n";
    for (const std::string& example : command.examples) {
      sections += roff_line(example);
    }
    sections += ".EE\n.RE\n";
  }
  return fmt::format(fmt::runtime(embedded("cli/nightfix.1")), fmt::arg("version", kVersion),
                     fmt::arg("purpose", kPurpose), fmt::arg("options", trim(roff_options(common_options()))),
                     fmt::arg("commands", trim(sections)));
}

}  // namespace nightfix
