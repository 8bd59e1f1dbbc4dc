#include "verify/gates.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "util/markdown.hpp"
#include "util/progress.hpp"
#include "verify/lint.hpp"
#include "verify/regressions.hpp"

namespace nightfix {
namespace {

/// The chance left that a flaky test passed all its runs by luck.
constexpr double kLuckAllowed = 0.01;
constexpr int kMostRuns = 100;

TestRequest request_for(const Reproduction& target) { return {target.result.test, target.reported.variables}; }

int runs_needed(const Reproduction& target, int least_runs) {
  if (target.finding != Finding::flaky) {
    return least_runs;
  }
  // A rate from few runs may be too high, so it is shaded down.
  const double failure_rate = target.failures / (target.runs + 2.0);
  return std::clamp(static_cast<int>(std::ceil(std::log(kLuckAllowed) / std::log(1 - failure_rate))), least_runs,
                    kMostRuns);
}

bool is_as_promised(const Candidate& candidate, const TestResult& result) {
  return candidate.kind == CandidateKind::skip ? result.verdict == Verdict::skipped && result.doubt.empty()
                                               : result.passed();
}

std::string reason_for_review(const Candidate& candidate, const std::vector<Reproduction>& targets) {
  if (const auto other = std::ranges::find(targets, Finding::other_error, &Reproduction::finding);
      other != targets.end()) {
    return other->result.test.text() + " failed here with another error than the reported one";
  }
  return candidate.kind == CandidateKind::needs_review ? "a person must decide on this kind of edit" : "";
}

void add_file(std::vector<TestRequest>& files, const TestRequest& request) {
  const auto known =
      std::ranges::find(files, request.test.file, [](const TestRequest& file) { return file.test.file; });
  if (known == files.end()) {
    files.push_back({{.file = request.test.file}, request.variables});
  } else {
    known->variables.insert(request.variables.begin(), request.variables.end());
  }
}

std::vector<TestRequest> files_to_compare(const Candidate& candidate, const std::vector<Reproduction>& targets) {
  std::vector<TestRequest> files;
  for (const Reproduction& target : targets) {
    add_file(files, request_for(target));
  }
  for (const std::string& file : candidate.other_files) {
    add_file(files, {{.file = file}});
  }
  return files;
}

Strings surviving_paths(Patch patch) {
  std::erase_if(patch, [](const FileChange& change) { return !change.after; });
  return paths_of(patch);
}

std::string tally(const std::vector<TestResult>& results, const std::string& file) {
  std::map<Verdict, int> counts;
  for (const TestResult& result : results) {
    if (result.test.file == file) {
      ++counts[result.verdict];
    }
  }
  Strings parts;
  for (const auto& [verdict, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  return join(parts, ", ");
}

std::vector<TestId> newly_passing(const std::vector<TestResult>& before, const std::vector<TestResult>& after) {
  std::set<TestId> failed;
  for (const TestResult& result : before) {
    if (result.failed()) {
      failed.insert(result.test);
    }
  }
  std::vector<TestId> tests;
  for (const TestResult& result : after) {
    if (result.passed() && (failed.contains(result.test) || failed.contains({.file = result.test.file}))) {
      tests.push_back(result.test);
    }
  }
  return tests;
}

}  // namespace

std::string describe_results(const std::vector<TestResult>& results) {
  const TestResult& first = results.at(0);
  const std::string detail = shorten(first.doubt.empty() ? first_line(first.error) : first.doubt, 200);
  return fmt::format("{} is {}{}{}", first.test.text(), name_of(first.verdict),
                     detail.empty() ? "" : " (" + detail + ")",
                     results.size() > 1 ? fmt::format(", and {} more", results.size() - 1) : "");
}

bool Gates::needs_build(const Patch& patch) const {
  const Settings& settings = checkout_.settings;
  return !settings.build_command.empty() && std::ranges::any_of(patch, [&](const FileChange& change) {
    return !matches_any(change.path, settings.build_unaffected_by);
  });
}

bool Gates::can_share(const Candidate& candidate, const std::vector<Reproduction>& targets) const {
  return reason_for_review(candidate, targets).empty() && !needs_build(candidate.patch);
}

std::optional<Rejection> Gates::admit(const Candidate& candidate, const std::vector<Reproduction>& targets,
                                      const GateOptions& options) {
  std::vector<TestRequest> files = files_to_compare(candidate, targets);
  // Afterwards the baseline would cost another build. Otherwise it waits until an edit has earned it.
  if (needs_build(candidate.patch)) {
    baseline_ = runner_.run_files(builder_.ensure_fresh(), files);
  }
  const auto rejected = [&](Rejection rejection) {
    baseline_.reset();
    return rejection;
  };

  // Lint comes first, so that the bytes are tested once and as they will be committed.
  std::optional<TemporaryEdit> edit(workspace_.apply(candidate.patch));
  const LintResult lint = lint_files(checkout_, workspace_, surviving_paths(candidate.patch));
  if (!lint.is_clean) {
    return rejected({candidate, "lint is not clean: " + shorten(lint.findings, 1000)});
  }
  VerifiedPatch patch(candidate);
  if (!lint.rewrites.empty()) {
    patch.candidate_.patch = combined(candidate.patch, lint.rewrites);
    edit->revert();
    edit.emplace(workspace_.apply(patch.candidate_.patch));
  }
  if (edit->patch().empty()) {
    return rejected({candidate, "nothing is left of the edit after lint"});
  }
  try {
    if (auto rejection = run_targets(builder_.ensure_fresh(), targets, options, patch)) {
      return rejected({candidate, rejection->reason, rejection->results});
    }
  } catch (const BuildFailed& failure) {
    return rejected({candidate, "it does not build: " + failure.first_error});
  }
  patch.test_plan_.push_back(lint.command.empty() ? "No linter is set for these files, so none ran."
                                                  : code_span(lint.command) + ": clean.");
  admitted_.push_back({std::move(patch), std::move(*edit), std::move(files)});
  return std::nullopt;
}

std::optional<Rejection> Gates::run_targets(const FreshBuild& build, const std::vector<Reproduction>& all_targets,
                                            const GateOptions& options, VerifiedPatch& patch) {
  const Candidate& candidate = patch.candidate_;
  std::vector<TestResult> unmet;
  const auto check = [&](const std::vector<TestResult>& results) {
    std::ranges::copy_if(results, std::back_inserter(unmet),
                         [&](const TestResult& result) { return !is_as_promised(candidate, result); });
    return unmet.empty();
  };
  std::vector<TestRequest> first_runs;
  std::ranges::transform(all_targets, std::back_inserter(first_runs), request_for);
  const std::vector<TestResult> first_results = runner_.run_alone(build, first_runs);
  std::vector<Reproduction> targets;
  for (std::size_t index = 0; index < all_targets.size(); ++index) {
    if (is_as_promised(candidate, first_results[index])) {
      targets.push_back(all_targets[index]);
      patch.results_.push_back(first_results[index]);
    }
  }
  std::vector<TestRequest> repeats;
  for (const Reproduction& target : targets) {
    const int runs = runs_needed(target, options.least_runs);
    repeats.insert(repeats.end(), static_cast<std::size_t>(runs - 1), request_for(target));
    patch.test_plan_.push_back(
        fmt::format("{}, alone: {} before, {} now{}.", code_span(repro_command(checkout_, request_for(target))),
                    name_of(target.result.verdict), candidate.kind == CandidateKind::skip ? "skipped" : "passed",
                    runs > 1 ? fmt::format(" in each of {} runs", runs) : ""));
  }
  if (!check(options.narrow_targets && !targets.empty() ? patch.results_ : first_results) ||
      (!repeats.empty() && !check(runner_.run_alone(build, repeats)))) {
    return Rejection{candidate, "with the edit " + describe_results(unmet), unmet};
  }
  for (const Reproduction& target : targets) {
    if (target.poisoner &&
        !check({runner_.run_together(build, {{*target.poisoner, target.reported.variables}, request_for(target)})
                    .back()})) {
      return Rejection{candidate, fmt::format("after {}, {}", target.poisoner->text(), describe_results(unmet)), unmet};
    }
  }
  patch.tested_sources_ = build.sources();
  patch.review_reason_ = !options.distrust.empty() ? options.distrust : reason_for_review(candidate, targets);
  return std::nullopt;
}

std::vector<TestResult> Gates::unmet_in_files(const std::vector<TestResult>& after) const {
  std::map<TestId, const Candidate*> promised;
  std::set<TestId> skipped_on_purpose;
  for (const Admitted& entry : admitted_) {
    for (const TestResult& result : entry.patch.results()) {
      promised[result.test] = &entry.patch.candidate();
    }
  }
  std::vector<TestResult> unmet;
  for (const TestResult& result : after) {
    const auto owner = promised.find(result.test);
    if (owner != promised.end() && !is_as_promised(*owner->second, result)) {
      unmet.push_back(result);
    } else if (owner != promised.end()) {
      skipped_on_purpose.insert(result.test);
    }
  }
  return unmet.empty() ? regressions(*baseline_, after, skipped_on_purpose) : unmet;
}

tl::expected<std::vector<VerifiedPatch>, std::vector<TestResult>> Gates::conclude() {
  std::vector<VerifiedPatch> verified;
  if (admitted_.empty()) {
    return verified;
  }
  std::vector<TestRequest> files;
  for (const Admitted& entry : admitted_) {
    for (const TestRequest& file : entry.files) {
      add_file(files, file);
    }
  }
  say(fmt::format("Running {} whole, with and without {}", counted(files.size(), "file"),
                  admitted_.size() == 1 ? "the edit" : counted(admitted_.size(), "edit")));
  const std::vector<TestResult> after = runner_.run_files(builder_.ensure_fresh(), files);
  admitted_.front().edit.revert();
  if (!baseline_) {
    baseline_ = runner_.run_files(builder_.ensure_fresh(), files);
  }
  const std::vector<TestResult> unmet = unmet_in_files(after);
  for (Admitted& entry : admitted_) {
    Strings& plan = entry.patch.test_plan_;
    for (const TestRequest& request : entry.files) {
      const std::string& file = request.test.file;
      plan.insert(plan.end() - 1, fmt::format("{}, whole: nothing got worse. Before: {}. Now: {}.", code_span(file),
                                              tally(*baseline_, file), tally(after, file)));
    }
    if (admitted_.size() > 1) {
      plan.insert(plan.end() - 1, fmt::format("That whole-file run was shared by {} independent fixes, all applied.",
                                              admitted_.size()));
    }
    verified.push_back(std::move(entry.patch));
  }
  verified.back().also_passing_ = newly_passing(*baseline_, after);
  admitted_.clear();
  baseline_.reset();
  if (!unmet.empty()) {
    return tl::unexpected(unmet);
  }
  return verified;
}

tl::expected<VerifiedPatch, Rejection> Gates::judge(const Candidate& candidate,
                                                    const std::vector<Reproduction>& targets,
                                                    const GateOptions& options) {
  if (auto rejection = admit(candidate, targets, options)) {
    return tl::unexpected(std::move(*rejection));
  }
  auto verified = conclude();
  if (!verified) {
    return tl::unexpected(
        Rejection{candidate, "in the whole file " + describe_results(verified.error()), verified.error()});
  }
  return std::move(verified->front());
}

}  // namespace nightfix
