#include "diagnose/triage.hpp"

#include <fmt/format.h>

#include "checkout/remote.hpp"
#include "commands/report_operands.hpp"
#include "present/triage_view.hpp"
#include "util/error.hpp"
#include "util/progress.hpp"

namespace nightfix {
namespace {

/// Nothing is fetched: a commit that the report names and the checkout lacks is done without.
std::optional<std::string> reported_commit(const Checkout& checkout, const std::string& hash,
                                           std::string_view instead) {
  const auto commit = hash.empty() ? std::nullopt : checkout.git.resolve(hash);
  if (!commit && !hash.empty()) {
    say(fmt::format("warning: the checkout has no commit {}, so {}", short_hash(hash), instead));
  }
  return commit ? std::optional(commit_behind_nightly(checkout, *commit)) : std::nullopt;
}

HistoryRange range_to_triage(const Checkout& checkout, const Report& report, const std::string& since) {
  HistoryRange range;
  // In a checkout of torch-xpu-ops itself, the report's hash for it is the one that counts.
  const auto own_ops = report.ops_commit.empty() ? std::nullopt : checkout.git.resolve(report.ops_commit);
  range.bad = own_ops ? *own_ops
                      : reported_commit(checkout, report.commit, "HEAD stands in for it").value_or(checkout.git.head());
  if (const auto nested = checkout.nested(); nested && !report.ops_commit.empty()) {
    range.nested_bad = nested->resolve(report.ops_commit).value_or("");
  }
  if (since.empty()) {
    range.last_good = reported_commit(checkout, report.last_good, "older commits are suspects too").value_or("");
  } else if (const auto good = checkout.git.resolve(since)) {
    range.last_good = commit_behind_nightly(checkout, *good);
  } else {
    throw Error(fmt::format("--since: the checkout has no commit {}", shorten(since, 60)),
                "Fetch it, or name another.");
  }
  return range;
}

std::vector<Group> groups_of_report(const Report& report, const std::optional<Checkout>& checkout,
                                    const std::string& since) {
  const bool has_history = checkout && checkout->git.resolve("HEAD");
  if (!has_history && !since.empty()) {
    throw Error("--since needs a checkout with commits", "Run this inside one, or name one with --repo.");
  }
  const HistoryRange range = has_history ? range_to_triage(*checkout, report, since) : HistoryRange();
  if (report.tests.empty()) {
    return report.job_kind == JobKind::none ? std::vector<Group>() : std::vector{triage_job(report)};
  }
  if (!has_history) {
    return triage(report.tests);
  }
  SourceTree tree(*checkout);
  return triage(report.tests, tree, range);
}

}  // namespace

CommandSpec triage_command() {
  return {
      .name = "triage",
      .summary = "Group a report's failures by cause, with categories and suspect commits; builds nothing",
      .options = {report_operands(),
                  {"since", OptionKind::text, "REV", "The last good commit (default: the report's, if it names one)"}},
      .examples = {"nightfix triage nightly.eml", "nightfix triage failures.txt --since HEAD~150 --json"},
      .perform = [](const Arguments& arguments) -> Reply {
        const auto checkout = find_checkout(arguments);
        const auto groups = groups_of_report(given_report(arguments, checkout), checkout, arguments.text("since"));
        return {triage_json(groups), arguments.flag("json") ? "" : triage_text(groups)};
      },
      .read_only = true,
  };
}

}  // namespace nightfix
