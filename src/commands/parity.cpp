#include "commands/sessions.hpp"
#include "diagnose/parity_run.hpp"
#include "present/table.hpp"

namespace nightfix {
namespace {

void add_to_reply(Reply& reply, const OperatorParity& parity) {
  Table table(parity_headings());
  Json differences = Json::array();
  for (const ParityDifference& difference : parity.differences) {
    const Strings words = parity_row(parity.target, difference);
    std::vector<Cell> row(words.begin(), words.end());
    row.front().tone = matters(difference.kind) ? Tone::bad : Tone::dim;
    table.add(row);
    differences.push_back({{"kind", name_of(difference.kind)},
                           {"by", or_null(difference.by)},
                           {"reference", difference.reference},
                           {"count", difference.count},
                           {"dtypes", difference.dtypes},
                           {"forms", difference.forms},
                           {"example", difference.example}});
    reply.status = matters(difference.kind) ? 1 : reply.status;
  }
  reply.text += (reply.text.empty() ? "" : "\n") + paint(parity_headline(parity), Tone::strong) + "\n" + table.text();
  reply.json["operators"].push_back({{"op", parity.op},
                                     {"target", parity.target},
                                     {"references", parity.references},
                                     {"bitwise", parity.bitwise},
                                     {"compared", parity.compared},
                                     {"differences", differences}});
}

Reply perform_parity(const Arguments& arguments) {
  const auto session = open_session(arguments);
  if (!session->checkout.settings.is_pytorch()) {
    throw Error("parity compares PyTorch's operators, and this checkout's profile has no device",
                "Run it in a PyTorch checkout, or set `profile` in nightfix.toml.");
  }
  Reply reply;
  for (const OperatorParity& parity :
       run_parity(session->runner, session->builder.ensure_fresh(), arguments.list("ops"))) {
    if (!parity.refusal.empty()) {
      throw Error("cannot compare " + parity.op + ": " + parity.refusal,
                  "Name an elementwise operator or a reduction as ATen does, such as maximum, silu or amax.");
    }
    add_to_reply(reply, parity);
  }
  return reply;
}

}  // namespace

CommandSpec parity_command() {
  return {
      .name = "parity",
      .summary = "Compare operators across devices on NaNs, infinities, zeros and denormals",
      .options = with_build_options(
          {{"ops", OptionKind::operands, "OP", "An operator, such as maximum or nn.functional.silu", true}}),
      .examples = {"nightfix parity maximum minimum clamp"},
      .perform = perform_parity,
  };
}

}  // namespace nightfix
