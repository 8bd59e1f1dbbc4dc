#include "commands/sessions.hpp"

#include "present/run.hpp"
#include "util/progress.hpp"

namespace nightfix {

std::vector<Option> with_build_options(std::vector<Option> own) {
  own.insert(own.end(),
             {
                 {"clean", OptionKind::flag, "", "Clean before the first build"},
                 {"no-clean", OptionKind::flag, "", "Never clean, even if the existing build is of unknown origin"},
                 {"separate-ops", OptionKind::flag, "",
                  "Build with BUILD_SEPARATE_OPS=1, which links an edited kernel faster"},
             });
  return with_running_options(std::move(own));
}

std::unique_ptr<Session> open_session(const Arguments& arguments, Checkout checkout) {
  if (arguments.flag("clean") && arguments.flag("no-clean")) {
    throw Error("--clean and --no-clean were both given", "Give one of them.");
  }
  BuildOptions options{.separate_ops = arguments.flag("separate-ops")};
  if (arguments.flag("clean") || arguments.flag("no-clean")) {
    options.clean = arguments.flag("clean") ? CleanPolicy::always : CleanPolicy::never;
  }
  return std::make_unique<Session>(std::move(checkout), options);
}

Reply run_reply(const Checkout& checkout, const RunRecord& record) {
  Reply reply{run_json(record), run_text(record), is_settled(record) ? 0 : 1};
  const Strings files = write_summaries(checkout, record);
  reply.json["summaries"] = files;
  reply.text += "Summary: " + printable(join(files, "\n         ")) + "\n";
  return reply;
}

}  // namespace nightfix
