#pragma once

#include <deque>
#include <optional>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "build/builder.hpp"
#include "diagnose/reproduce.hpp"
#include "fix/candidate.hpp"

namespace nightfix {

struct GateOptions {
  int least_runs = 1;  ///< Of each target, alone.
  /// For an edit whose author did not say what it mends: targets that still fail are dropped, unless all do.
  bool narrow_targets = false;
  std::string distrust{};  ///< A reason why it needs review even if it passes.
};

/// An edit that has passed every gate. Only the gates make one.
class VerifiedPatch {
 public:
  /// Its patch includes what the linter rewrote.
  const Candidate& candidate() const { return candidate_; }
  /// Its own tests, each run alone on the patched sources.
  const std::vector<TestResult>& results() const { return results_; }
  /// What really ran, an item each, in Markdown.
  const Strings& test_plan() const { return test_plan_; }
  /// Other tests of the files that were run whole, which failed before and pass now.
  const std::vector<TestId>& also_passing() const { return also_passing_; }
  const Snapshot& tested_sources() const { return tested_sources_; }
  /// Why a person must look before it is committed; empty if it may be.
  const std::string& review_reason() const { return review_reason_; }
  /// For an edit whose tests were not known until the gates had run.
  void describe(std::string summary, std::string motivation) {
    candidate_.summary = std::move(summary);
    candidate_.motivation = std::move(motivation);
  }

 private:
  friend class Gates;
  explicit VerifiedPatch(Candidate candidate) : candidate_(std::move(candidate)) {}

  Candidate candidate_;
  std::vector<TestResult> results_;
  Strings test_plan_;
  std::vector<TestId> also_passing_;
  Snapshot tested_sources_;
  std::string review_reason_;
};

/// Decides whether edits are fixes. `admit` holds the gates that each edit passes by itself; admitted edits stay in
/// the work tree, one on top of the other, until `conclude` runs their files whole.
class Gates {
 public:
  Gates(const Checkout& checkout, Workspace& workspace, Builder& builder, Runner& runner)
      : checkout_(checkout), workspace_(workspace), builder_(builder), runner_(runner) {}

  /// Whether it may be admitted on top of others. Any other candidate must be the only one.
  bool can_share(const Candidate& candidate, const std::vector<Reproduction>& targets) const;

  /// Applies, lints and builds the edit, and runs each target alone. A rejected edit is taken out again.
  std::optional<Rejection> admit(const Candidate& candidate, const std::vector<Reproduction>& targets,
                                 const GateOptions& options = {});

  /// Compares the admitted edits' whole files with their baseline, and takes all the edits out. Gives them in the
  /// order in which to commit them, or else the results that got worse.
  tl::expected<std::vector<VerifiedPatch>, std::vector<TestResult>> conclude();

  /// `admit` and `conclude` for one candidate.
  tl::expected<VerifiedPatch, Rejection> judge(const Candidate& candidate, const std::vector<Reproduction>& targets,
                                               const GateOptions& options = {});

 private:
  struct Admitted {
    VerifiedPatch patch;
    TemporaryEdit edit;
    std::vector<TestRequest> files;
  };

  bool needs_build(const Patch& patch) const;
  std::optional<Rejection> run_targets(const FreshBuild& build, const std::vector<Reproduction>& all_targets,
                                       const GateOptions& options, VerifiedPatch& patch);
  std::vector<TestResult> unmet_in_files(const std::vector<TestResult>& after) const;

  const Checkout& checkout_;
  Workspace& workspace_;
  Builder& builder_;
  Runner& runner_;
  std::deque<Admitted> admitted_;
  std::optional<std::vector<TestResult>> baseline_;
};

/// One sentence on results that stand in an edit's way.
std::string describe_results(const std::vector<TestResult>& results);

}  // namespace nightfix
