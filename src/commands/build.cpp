#include "build/doctor.hpp"
#include "commands/sessions.hpp"

namespace nightfix {
namespace {

Reply perform_build(const Arguments& arguments) {
  const auto session = open_session(arguments);
  require_buildable(session->checkout);
  Builder& builder = session->builder;
  builder.ensure_fresh();
  require_health(examine_built_torch(session->checkout));
  const bool has_command = !session->checkout.settings.build_command.empty();
  return {
      {{"builds", builder.builds()}, {"commit", session->checkout.git.head()}, {"log", or_null(builder.last_log())}},
      has_command ? "The build matches the sources.\n" : "There is nothing to build: `build.command` is not set.\n"};
}

}  // namespace

CommandSpec build_command() {
  return {
      .name = "build",
      .summary = "Build, unless the last build is of exactly these sources",
      .options = with_build_options({}),
      .examples = {"nightfix build", "nightfix build --clean"},
      .perform = perform_build,
  };
}

}  // namespace nightfix
