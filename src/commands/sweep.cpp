#include "workflow/sweep.hpp"

#include <fmt/format.h>

#include "commands/sessions.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

constexpr long kDefaultSweepRuns = 3;
constexpr long kMostSweepRuns = 1000;

Reply sweep_reply(const Checkout& checkout, const Sweep& result) {
  Reply reply =
      result.run ? run_reply(checkout, *result.run) : Reply{{{"branch", nullptr}, {"failures", Json::array()}}, ""};
  reply.text.clear();
  reply.json["markers"] = Json::array();
  std::map<SweepOutcome, std::size_t> counts;
  for (const SweptMarker& marker : result.markers) {
    ++counts[marker.outcome];
    reply.json["markers"].push_back({{"file", marker.file},
                                     {"line", marker.line},
                                     {"effect", name_of(marker.effect)},
                                     {"outcome", name_of(marker.outcome)},
                                     {"reason", or_null(marker.reason)},
                                     {"commit", or_null(marker.commit)},
                                     {"removal", or_null(marker.removal)}});
    reply.text += fmt::format("{:<10}  {}:{}  {}\n", name_of(marker.outcome), marker.file, marker.line, marker.text);
    reply.text += marker.reason.empty() ? "" : fmt::format("{:<10}  {}\n", short_hash(marker.commit), marker.reason);
  }
  Strings tally;
  for (const auto& [outcome, count] : counts) {
    tally.push_back(fmt::format("{} {}", count, name_of(outcome)));
  }
  reply.text += tally.empty() ? "No marker to sweep.\n"
                              : "\n" + counted(result.markers.size(), "marker") + ": " + join(tally, ", ") + ".\n";
  reply.text = printable(reply.text + (result.run ? "The commits are on " + result.run->branch + ".\n" : ""));
  return reply;
}

Reply perform_sweep(const Arguments& arguments) {
  const long runs = arguments.number("runs").value_or(kDefaultSweepRuns);
  if (runs < 1 || runs > kMostSweepRuns) {
    throw Error(fmt::format("--runs must be from 1 to {}", kMostSweepRuns), "Leave it out for the default.");
  }
  const Checkout checkout = open_checkout(arguments);
  const Strings files = files_to_sweep(checkout, arguments.list("path"), fs::current_path());
  if (arguments.flag("dry-run")) {
    return sweep_reply(checkout, plan_sweep(checkout, files, arguments.flag("json")));
  }
  const auto session = open_session(arguments);
  return sweep_reply(checkout, sweep(*session, files, static_cast<int>(runs)));
}

}  // namespace

CommandSpec sweep_command() {
  return {
      .name = "sweep",
      .summary = "Lift the device's skips and xfails, run what they hid, and commit the removals that hold",
      .options = with_build_options({
          {"path", OptionKind::operands, "PATH", "Test files, tables of markers, or folders of them", true},
          {"runs", OptionKind::number, "N", "How often each uncovered test must pass (default: 3)"},
          {"dry-run", OptionKind::flag, "", "List the markers and change nothing; needs no build"},
      }),
      .examples = {"nightfix sweep test/test_nn.py", "nightfix sweep third_party/torch-xpu-ops/test/xpu --dry-run"},
      .perform = perform_sweep,
  };
}

}  // namespace nightfix
