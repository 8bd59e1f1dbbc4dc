#include "commands/command.hpp"

namespace nightfix {

CommandSpec config_command() {
  return {
      .name = "config",
      .summary = "Print the settings in effect",
      .options = {},
      .examples = {"nightfix config"},
      .perform = [](const Arguments& arguments) -> Reply {
        const Settings settings = open_checkout(arguments).settings;
        const std::string text = settings_text(settings);
        return {{{"file", or_null(settings.source.string())}, {"settings", text}}, text};
      },
      .read_only = true,
  };
}

}  // namespace nightfix
