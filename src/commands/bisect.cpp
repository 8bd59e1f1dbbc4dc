#include "commands/bisect.hpp"

#include <fmt/format.h>

#include "commands/sessions.hpp"
#include "present/table.hpp"

namespace nightfix {
namespace {

Json culprit_json(const Culprit& culprit) {
  return {{"test", culprit.test.text()},
          {"commit", or_null(culprit.commit)},
          {"subject", or_null(culprit.subject)},
          {"nested", culprit.is_nested},
          {"pin_move", or_null(culprit.pin_move)},
          {"range", culprit.oldest.empty() ? Json() : Json{{"oldest", culprit.oldest}, {"newest", culprit.newest}}},
          {"note", or_null(culprit.note)}};
}

std::string culprit_text(const Culprit& culprit) {
  Table rows;
  if (!culprit.commit.empty()) {
    rows.add({{culprit.is_nested ? "nested culprit" : "culprit", Tone::dim},
              {short_hash(culprit.commit) + " " + culprit.subject, Tone::good}});
  }
  if (!culprit.pin_move.empty()) {
    rows.add({{"pinned by", Tone::dim}, short_hash(culprit.pin_move)});
  }
  if (!culprit.note.empty()) {
    rows.add({{culprit.commit.empty() ? "no culprit" : "note", Tone::warning}, culprit.note});
  }
  return paint(culprit.test.text(), Tone::strong) + "\n" + rows.text() + "\n";
}

Reply perform_bisect(const Arguments& arguments) {
  const auto builds = arguments.number("builds");
  if (builds && *builds < 0) {
    throw Error("--builds cannot be negative", "Leave it out for no limit.");
  }
  return bisect_reply(
      bisect(*open_session(arguments),
             {.good = arguments.text("good"),
              .bad = arguments.flag("bad") ? arguments.text("bad") : "HEAD",
              .tests = arguments.list("test"),
              .most_builds = builds ? std::optional(static_cast<int>(std::min(*builds, 1L << 20))) : std::nullopt,
              .trust_commit = arguments.flag("trust-commit")}));
}

}  // namespace

Reply bisect_reply(const Bisection& done) {
  Reply reply{{{"builds", done.builds}, {"culprits", Json::array()}, {"probes", Json::array()}}, ""};
  for (const Culprit& culprit : done.culprits) {
    reply.json["culprits"].push_back(culprit_json(culprit));
    reply.text += culprit_text(culprit);
    reply.status |= culprit.commit.empty() ? 1 : 0;
  }
  for (const ProbeRecord& probe : done.probes) {
    reply.json["probes"].push_back({{"commit", probe.commit},
                                    {"nested", probe.is_nested},
                                    {"built", probe.built},
                                    {"failed", probe.failed},
                                    {"passed", probe.passed}});
  }
  reply.text +=
      fmt::format("{} tried, {}. The checkout is back where it was{}.\n", counted(done.probes.size(), "commit"),
                  counted(static_cast<std::size_t>(done.builds), "build"),
                  done.is_build_stale ? ", but its build is not: `nightfix build` brings it up to date" : "");
  return reply;
}

CommandSpec bisect_command() {
  return {
      .name = "bisect",
      .summary = "Find the guilty commit of each test, with every build serving them all",
      .options = with_build_options({
          {"test", OptionKind::operands, "TEST", "A test that fails at the bad commit, as file::Class::name", true},
          {"good", OptionKind::text, "REV", "A commit at which the tests pass (default: reach back until they do)"},
          {"bad", OptionKind::text, "REV", "A commit at which they fail (default: HEAD)"},
          {"builds", OptionKind::number, "N", "Stop after this many builds and give the range that is left"},
          {"trust-commit", OptionKind::flag, "", "Run the bad commit's code although it is on no known branch"},
      }),
      .examples = {"nightfix bisect --good HEAD~100 --bad HEAD test/test_nn.py::TestNNXPU::test_silu_xpu_float32"},
      .perform = perform_bisect,
  };
}

}  // namespace nightfix
