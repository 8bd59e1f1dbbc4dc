#include "build/doctor.hpp"

#include "commands/command.hpp"
#include "present/table.hpp"

namespace nightfix {
namespace {

Reply perform_doctor(const Arguments& arguments) {
  Reply reply{{{"checks", Json::array()}}, ""};
  Table table;
  for (const Check& check : examine(open_checkout(arguments))) {
    reply.json["checks"].push_back({{"name", check.name},
                                    {"status", name_of(check.health)},
                                    {"detail", check.detail},
                                    {"remedy", or_null(check.remedy)}});
    const Tone tone = std::array{Tone::good, Tone::warning, Tone::bad}.at(static_cast<std::size_t>(check.health));
    table.add({{name_of(check.health), tone}, check.name, check.detail});
    if (!check.remedy.empty()) {
      table.add({"", "", {check.remedy, Tone::strong}});
    }
    reply.status = check.health == Health::failed ? 2 : reply.status;
  }
  reply.text = table.text();
  return reply;
}

}  // namespace

CommandSpec doctor_command() {
  return {"doctor",
          "Check the environment, the build and the device, and say how to mend each fault",
          {},
          {"nightfix doctor"},
          perform_doctor};
}

}  // namespace nightfix
