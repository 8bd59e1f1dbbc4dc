#include <fmt/format.h>

#include "commands/report_operands.hpp"
#include "util/error.hpp"
#include "util/progress.hpp"
#include "workflow/proposal.hpp"

namespace nightfix {
namespace {

Json candidate_json(const Candidate& candidate) {
  Strings tests;
  std::ranges::transform(candidate.tests, std::back_inserter(tests), &TestId::text);
  return {{"recipe", candidate.recipe},
          {"kind", name_of(candidate.kind)},
          {"summary", candidate.summary},
          {"solution", candidate.solution},
          {"tests", tests},
          {"files", paths_of(candidate.patch)},
          {"tracking_issue", or_null(candidate.tracking_issue)}};
}

Reply proposal_reply(const Proposal& proposal) {
  constexpr std::size_t kMostShown = 20;
  const std::string diff = unified_diff(proposal.patch);
  Json json{{"verified", false}, {"diff", diff}, {"candidates", Json::array()}, {"unmatched", Json::array()}};
  for (const Candidate& candidate : proposal.candidates) {
    json["candidates"].push_back(candidate_json(candidate));
    say(fmt::format("unverified {}: {} ({})", name_of(candidate.kind), candidate.summary,
                    counted(candidate.tests.size(), "test")));
  }
  for (const auto& [test, reason] : proposal.unmatched) {
    json["unmatched"].push_back({{"test", test.text()}, {"reason", reason}});
    if (json["unmatched"].size() <= kMostShown) {
      say(fmt::format("no edit for {}: {}", test.text(), reason));
    }
  }
  if (proposal.unmatched.size() > kMostShown) {
    say(fmt::format("no edit for {} more; --json lists them", proposal.unmatched.size() - kMostShown));
  }
  if (proposal.candidates.empty() && proposal.unmatched.empty()) {
    say("The report names no failing test.");
  }
  return {json, diff.empty() ? "" : "# Unverified: no test has run with these edits.\n" + diff};
}

}  // namespace

CommandSpec propose_command() {
  return {
      .name = "propose",
      .summary = "Print the recipes' best edits for a report as one unverified diff; builds and changes nothing",
      .options = {report_operands(), {"skip", OptionKind::text, "REASON", "Skip the report's tests, for this reason"}},
      .examples = {"nightfix propose nightly.eml | git apply",
                   "nightfix propose failures.txt --skip \"XPU has no nested-tensor attention\""},
      .perform = [](const Arguments& arguments) -> Reply {
        const std::string reason(trim(arguments.text("skip")));
        if (arguments.flag("skip") && reason.empty()) {
          throw Error("--skip needs a reason", "Say what the device lacks, or name the tracking issue.");
        }
        const Checkout checkout = open_checkout(arguments);
        return proposal_reply(propose_for(checkout, given_report(arguments, checkout).tests, reason));
      },
      .read_only = true,
  };
}

}  // namespace nightfix
