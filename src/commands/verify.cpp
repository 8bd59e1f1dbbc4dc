#include "commands/sessions.hpp"
#include "util/progress.hpp"
#include "workflow/by_hand.hpp"

namespace nightfix {
namespace {

Reply perform_verify(const Arguments& arguments) {
  std::vector<TestId> tests;
  std::ranges::transform(arguments.list("test"), std::back_inserter(tests), TestId::parse);
  const auto session = open_session(arguments);
  const Verification verification = verify_work_tree(
      *session, tests, {{}, arguments.text("summary"), arguments.text("solution"), arguments.flag("agent")});
  Reply reply = run_reply(session->checkout, verification.record);
  reply.status = verification.mends_all ? 0 : 1;
  reply.json["committed"] = or_null(verification.commit);
  reply.json["refusal"] = verification.refusal;
  if (verification.refusal) {
    reply.text += printable("\nNot committed: " + *verification.refusal + "\nThe edit is still in the work tree.\n");
  }
  return reply;
}

}  // namespace

CommandSpec verify_command() {
  return {
      .name = "verify",
      .summary = "Put the uncommitted edit through the gates, and commit it if it passes",
      .options = with_build_options({
          {"test", OptionKind::operands, "TEST", "The tests that it fixes (default: any that the current run left)"},
          {"summary", OptionKind::text, "TEXT", "The commit's subject"},
          {"solution", OptionKind::text, "TEXT", "What was changed and why, for the commit message"},
          {"agent", OptionKind::flag, "", "Say in the commit that a coding agent wrote it"},
      }),
      .examples = {"nightfix verify",
                   "nightfix verify test/test_nn.py::TestNNXPU::test_silu_xpu --summary 'Negate x in silu'"},
      .perform = perform_verify,
  };
}

}  // namespace nightfix
