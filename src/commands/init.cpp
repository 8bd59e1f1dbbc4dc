#include "build/set_up.hpp"
#include "commands/command.hpp"
#include "present/table.hpp"

namespace nightfix {
namespace {

Reply perform_init(const Arguments& arguments) {
  const SetUpResult result = set_up(open_checkout(arguments), {arguments.text("oneapi"), arguments.text("arch")});
  Table table;
  for (const auto& [label, items] :
       {std::pair{"found GPU", result.gpus}, {"wrote", result.written}, {"kept as it was", result.kept}}) {
    for (const std::string& item : items) {
      table.add({label, item});
    }
  }
  return {{{"written", result.written}, {"kept", result.kept}, {"gpus", result.gpus}},
          table.text() + "Next, `nightfix doctor` checks the set-up.\n"};
}

}  // namespace

CommandSpec init_command() {
  return {
      .name = "init",
      .summary = "Write the env file and remember this checkout's settings, overwriting nothing",
      .options = {{"oneapi", OptionKind::text, "DIR", "Where oneAPI is (default: ONEAPI_ROOT, then the usual places)"},
                  {"arch", OptionKind::text, "LIST", "Set TORCH_XPU_ARCH_LIST; `auto` means this machine's GPUs"}},
      .examples = {"nightfix init", "nightfix init --oneapi ~/intel/oneapi --arch pvc"},
      .perform = perform_init,
  };
}

}  // namespace nightfix
