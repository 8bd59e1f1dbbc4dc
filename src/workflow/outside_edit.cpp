#include "workflow/outside_edit.hpp"

#include <fmt/format.h>

#include "util/markdown.hpp"
#include "verify/review.hpp"
#include "workflow/settle.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLongestQuotedError = 600;

std::string motivation_for(Run& run, const std::vector<TestResult>& mended) {
  const FailureRecord& first = run.failure(mended.at(0).test);
  const std::string_view error = run.reproductions.at(first.reported.test).result.error;
  std::string text =
      fmt::format("{}{} with:\n\n{}", code_span(first.reported.test.text()),
                  mended.size() > 1 ? fmt::format(" and {} more fail", mended.size() - 1) : " fails",
                  code_block(shorten(trim(error.substr(0, error.find("To execute this test"))), kLongestQuotedError)));
  if (const CauseRecord& cause = run.record.causes.at(first.cause.value()); !cause.culprit.empty()) {
    text += fmt::format("\nIt first fails at {}.", cause.culprit);
  }
  return text;
}

Candidate candidate_for(const Run& run, const OutsideEdit& edit, const std::vector<TestId>& tests) {
  Strings files;
  for (const std::string& path : paths_of(edit.patch)) {
    files.push_back(code_span(run.checkout().owner_of(path).path));
  }
  Candidate candidate{.recipe = edit.is_by_agent ? "agent" : "person",
                      .patch = edit.patch,
                      .summary = edit.summary,
                      .solution = edit.solution,
                      .tests = tests};
  if (candidate.summary.empty()) {
    candidate.summary = "Mend " + fs::path(edit.patch.front().path).filename().string();
  }
  if (candidate.solution.empty()) {
    candidate.solution = "Changes " + join(files, ", ") + ".";
  }
  if (edit.is_by_agent) {
    candidate.solution += "\n\nA coding agent (AI) wrote this change, and nightfix verified it.";
  }
  for (const FileChange& change : edit.patch) {
    if (change.after && is_test_file(change.path)) {
      candidate.other_files.push_back(change.path);
    }
  }
  return candidate;
}

}  // namespace

std::optional<std::string> judge_outside_edit(Run& run, const OutsideEdit& edit, const std::vector<TestId>& tests) {
  const Checkout& checkout = run.checkout();
  const std::vector<Reproduction> targets = targets_of(run, tests);
  Candidate candidate = candidate_for(run, edit, tests);
  const auto is_nested = [&](const FileChange& change) { return checkout.owner_of(change.path).is_nested; };
  const auto rejected = [&](const Rejection& rejection) {
    note_rejection(run, rejection);
    return rejection.reason;
  };
  if (std::ranges::any_of(edit.patch, is_nested) && !std::ranges::all_of(edit.patch, is_nested)) {
    return rejected({candidate, "it edits both repositories, and a commit can hold only one's files"});
  }

  auto patch = judge_for_run(run, candidate,
                             {.narrow_targets = true, .distrust = reason_to_distrust(checkout, edit.patch, targets)});
  if (!patch) {
    return rejected(patch.error());
  }
  const TestId& first = patch->results().front().test;
  patch->describe(edit.summary.empty()
                      ? fmt::format("{} for {}", candidate.summary, first.name.empty() ? first.file : first.name)
                      : edit.summary,
                  motivation_for(run, patch->results()));
  settle(run, *patch);
  return patch->review_reason().empty() ? std::nullopt : std::optional("it needs review, as " + patch->review_reason());
}

}  // namespace nightfix
