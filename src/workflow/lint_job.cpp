#include "workflow/lint_job.hpp"

#include <fmt/format.h>

#include <set>

#include "report/vocabulary.hpp"
#include "util/markdown.hpp"
#include "util/progress.hpp"
#include "verify/agent_turn.hpp"
#include "verify/commit.hpp"
#include "workflow/job_support.hpp"
#include "workflow/lint_findings.hpp"
#include "workflow/project_linter.hpp"

namespace nightfix {
namespace {

/// More paths than this do not fit a command line.
constexpr std::size_t kMostLintedFiles = 10'000;

constexpr const char* kLintRules =
    "Mend these findings in the files that they name, without changing what the code does. Do not silence a finding "
    "and do not change the linter's settings. Leave the edit uncommitted: nightfix lints and commits.";

std::size_t suppressions_in(const std::optional<std::string>& text) {
  const std::string whole = text.value_or("");
  std::size_t count = 0;
  for (std::string_view rest = whole; report_words("lint_suppression").consume(rest);) {
    ++count;
  }
  return count;
}

bool shows_no_run(const LintFindings& findings) {
  return std::ranges::any_of(findings, [](const LintFinding& finding) {
    return finding.file.empty() && says("lint_cannot_run", finding.message);
  });
}

class LintJob {
 public:
  explicit LintJob(Run& run) : run_(run), workspace_(run.session.workspace), touched_(files_of_change(run)) {}

  bool mend() {
    say("Linting " + counted(touched_.size(), "changed file"));
    const LintResult first = lint(touched_);
    const bool change_fails = !first.is_clean || !first.rewrites.empty();
    if (!change_fails && !run_.record.job_kind) {
      return false;
    }
    others_ = other_files(change_fails);
    patch_ = first.rewrites;
    judge(first);
    if (!run_.record.job_kind && patch_.empty() && own_.empty()) {
      return false;
    }
    for (const std::string& warning : linter_version_warnings(run_.checkout(), run_.checkout().settings.lint_command)) {
      run_.warn(warning);
    }
    job_cause(run_, "The linter fails", Category::lint);
    if (!own_.empty() && !shows_no_run(own_)) {
      ask_agent();
    }
    conclude();
    return true;
  }

 private:
  LintResult lint(const Strings& paths) {
    return lint_files(run_.checkout(), workspace_, regular_files(run_.checkout(), paths));
  }
  CauseRecord& cause() { return run_.record.causes.at(0); }

  /// Files that CI lints too. pre-commit's job lints them all; otherwise they matter only if the log names them or
  /// the change is clean.
  Strings other_files(bool change_fails) const {
    const Checkout& checkout = run_.checkout();
    Strings files = checkout.git.tracked_files();
    const bool takes_all =
        files.size() <= kMostLintedFiles && (!change_fails || is_pre_commit(checkout.settings.lint_command));
    const std::set<std::string> touched(touched_.begin(), touched_.end());
    std::erase_if(files, [&](const std::string& path) {
      const auto names_it = [&](const Evidence& line) { return contains(line.text, path); };
      return touched.contains(path) || (!takes_all && std::ranges::none_of(run_.record.evidence, names_it));
    });
    return files;
  }

  /// Fixers' rewrites of the touched files are the fix. Elsewhere they are findings, and are left.
  LintFindings findings_with(const LintResult& of_touched) {
    const LintResult of_others = lint(others_);
    LintFindings findings = findings_of(of_touched);
    for (const LintFindings& more : {findings_of(of_others), rewrites_of(of_others)}) {
      // A check of the whole tree says the same in both runs.
      const LintFindings known = findings;
      std::ranges::copy_if(more, std::back_inserter(findings),
                           [&](const LintFinding& finding) { return !has(known, finding); });
    }
    return findings;
  }

  /// Splits what is left with the patch applied into the change's own findings and trunk's.
  void judge(const LintResult& of_touched) {
    {
      const TemporaryEdit edit = workspace_.apply(patch_);
      own_ = findings_with(of_touched);
    }
    if (!own_.empty() && !before_change_) {
      before_change_ = findings_before_change();
    }
    inherited_ = take_shared(own_, before_change_.value_or(LintFindings()),
                             [&](const LintFinding& finding) { return is_on_old_line(finding); });
  }

  /// The change may have taken one finding away and brought in another of the same kind.
  bool is_on_old_line(const LintFinding& finding) {
    if (finding.line.empty() || !has(touched_, finding.file)) {
      return true;
    }
    const auto mended = std::ranges::find(patch_, finding.file, &FileChange::path);
    const Strings lines =
        lines_of((mended != patch_.end() ? mended->after : read_file_if_present(run_.checkout().root() / finding.file))
                     .value_or(""));
    const std::size_t index = std::strtoul(finding.line.c_str(), nullptr, 10) - 1;
    return index >= lines.size() || contains(code_before_change(finding.file), without_layout(lines[index]));
  }

  const std::string& code_before_change(const std::string& path) {
    const auto [known, is_new] = old_code_.try_emplace(path);
    if (is_new) {
      known->second = without_layout(run_.checkout().git.file_at(base_of_change(run_), path).value_or(""));
    }
    return known->second;
  }

  /// Why this run of the linter cannot stand for CI's. Empty if it can.
  std::string doubt() const {
    // A linter that cannot start fails on trunk as well, but has judged nothing.
    if (shows_no_run(own_) || shows_no_run(inherited_)) {
      return "The linter cannot run here:\n" + listing_of(shows_no_run(own_) ? own_ : inherited_);
    }
    if (!own_.empty()) {
      return "";
    }
    if (!inherited_.empty() && !patch_.empty() &&
        (inherited_.front().file.empty() || stops_at_first_failure(run_.checkout()))) {
      return "The linter fails without the change too, and so may not have judged it:\n" + listing_of(inherited_);
    }
    LintFindings seen = inherited_;
    seen.insert(seen.end(), by_agent_.begin(), by_agent_.end());
    const LintFindings missed = not_met_here(run_.record.evidence, touched_, seen, patch_);
    return missed.empty() ? "" : "CI has findings that the linter here does not:\n" + listing_of(missed);
  }

  LintFindings findings_before_change() {
    const std::string base = base_of_change(run_);
    if (base.empty()) {
      return {};
    }
    say("Linting " + short_hash(base) + ", to see which findings are older than the change");
    workspace_.move(run_.checkout().git, {"", base});
    // A linter may also blame files that it was not given.
    Strings files = run_.checkout().git.tracked_files();
    std::erase_if(files, [&](const std::string& path) {
      return !has(touched_, path) &&
             (std::ranges::find(own_, path, &LintFinding::file) == own_.end() || has(others_, path));
    });
    LintFindings findings = findings_with(lint(files));
    run_.enter_branch();
    return findings;
  }

  std::string write_brief(const std::string& rejection) {
    return write_job_brief(run_, "Make the linter pass",
                           {{"Reproduce", code_block(shown_command())},
                            {"Findings (data)", code_block(listing_of(own_))},
                            {"Your last try was rejected", rejection},
                            {"Rules", kLintRules}});
  }

  /// No test runs for a lint job, so an agent's edit is held to the files at fault.
  std::string objection_to(const Patch& edit) const {
    const bool has_places = !own_.front().file.empty();
    for (const FileChange& change : edit) {
      const bool is_at_fault = has_places ? std::ranges::find(own_, change.path, &LintFinding::file) != own_.end()
                                          : has(touched_, change.path);
      if (!is_at_fault || !change.after || says("lint_settings_file", change.path)) {
        return "it changed " + change.path + ", which holds settings or has no finding, or deleted it";
      }
      if (suppressions_in(change.after) > suppressions_in(change.before)) {
        return "it silences a finding in " + change.path;
      }
    }
    return "";
  }

  /// Empty if the agent's edit leaves the change no finding, and is then part of the patch.
  std::string take_agent_turn(const std::string& brief, double& seconds_left) {
    TemporaryEdit fixers = workspace_.apply(patch_);
    const AgentTurn turn = run_agent(run_.checkout(), workspace_, run_.session.builder, brief, seconds_left);
    seconds_left -= turn.seconds;
    if (std::string fault = turn.fault.empty() ? objection_to(turn.patch) : turn.fault; !fault.empty()) {
      return fault;
    }
    const TemporaryEdit edit = workspace_.apply(turn.patch);
    const LintResult again = lint(touched_);
    fixers.revert();
    LintJob trial = *this;
    trial.patch_ = combined(combined(patch_, turn.patch), again.rewrites);
    trial.judge(again);
    if (!trial.own_.empty()) {
      return "the linter still finds:\n" + listing_of(trial.own_);
    }
    patch_ = trial.patch_;
    inherited_ = trial.inherited_;
    by_agent_ = std::exchange(own_, {});
    return "";
  }

  void ask_agent() {
    const Settings& settings = run_.checkout().settings;
    auto seconds_left = static_cast<double>(settings.agent_timeout);
    std::string rejection;
    for (long attempt = 1;
         !settings.agent_command.empty() && !own_.empty() && attempt <= settings.agent_tries && seconds_left > 0;
         ++attempt) {
      say(fmt::format("Asking the agent, try {} of {}: {}", attempt, settings.agent_tries,
                      counted(own_.size(), "finding")));
      rejection = take_agent_turn(write_brief(rejection.empty() ? "" : code_block(rejection)), seconds_left);
      if (!rejection.empty()) {
        add_once(cause().tried, "The agent's edit: " + rejection);
      }
    }
  }

  std::string shown_command() const {
    Strings words = run_.checkout().settings.lint_command;
    std::ranges::replace(words, std::string("{python}"), std::string("python"));
    std::ranges::copy(paths_for_linter(words, touched_), std::back_inserter(words));
    return shell_words(words);
  }

  void commit() {
    const std::string files = counted(patch_.size(), "file");
    Candidate candidate{
        .recipe = "lint",
        .summary = "Fix lint in " + (patch_.size() == 1 ? fs::path(patch_[0].path).filename().string() : files),
        .motivation = fmt::format("The linter fails at {}.{}", short_hash(run_.record.commit),
                                  run_.record.run_url.empty() ? "" : "\nSee " + run_.record.run_url),
        .solution = fmt::format("Applied the linter's fixers to {} that the change touched.", files)};
    if (!by_agent_.empty()) {
      candidate.solution += "\nA coding agent mended what they could not:\n" + listing_of(by_agent_);
    }
    const Strings plan{fmt::format("`{}` {}", shorten(shown_command(), 400),
                                   inherited_.empty() ? "passes." : "finds nothing that the change brought in."),
                       "Nothing was built, and no test was run."};
    cause().title = candidate.summary;
    cause().message = commit_message(run_.checkout().settings, candidate, plan);
    cause().diff = unified_diff(patch_);
    cause().brief_file.clear();
    run_.commit_cause(0, [&] {
      TemporaryEdit edit = workspace_.apply(patch_);
      return workspace_.commit(edit, cause().message);
    });
  }

  void leave_to_user(Outcome outcome, const std::string& note, const std::string& next_action) {
    run_.record.failures.at(0).outcome = outcome;
    run_.record.failures.at(0).note = note;
    cause().next_action = next_action;
    if (!patch_.empty()) {
      cause().diff = unified_diff(patch_);
      cause().patch_file = run_.checkout().scratch_dir() / run_.record.branch / "fixers.patch";
      write_file(cause().patch_file, cause().diff);
      cause().next_action += " The patch has the fixers' changes.";
    }
  }

  void conclude() {
    FailureRecord& failure = run_.record.failures.at(0);
    failure.before = patch_.empty() && own_.empty() && inherited_.empty() ? Verdict::passed : Verdict::failed;
    if (const std::string why = doubt(); !why.empty()) {
      leave_to_user(Outcome::cannot_verify, why, "Get CI's linters to run here, then run the report again.");
      return;
    }
    if (!inherited_.empty()) {
      run_.warn(fmt::format("Trunk has these findings too, at {}, so they were left:\n{}",
                            short_hash(base_of_change(run_)), listing_of(inherited_)));
    }
    if (!own_.empty()) {
      failure.local_error = listing_of(own_);
      write_brief("");
      leave_to_user(Outcome::unfixed, "No fixer mends these:\n" + failure.local_error, "Mend them and commit.");
    } else if (!patch_.empty()) {
      failure.after = Verdict::passed;
      commit();
    } else if (!inherited_.empty()) {
      leave_to_user(Outcome::unfixed, "The linter fails in the same way without the change.",
                    "Mend trunk, then rebase the change.");
    } else {
      leave_to_user(Outcome::not_reproduced,
                    "The linter passes here. On a pull request, CI lints the merge with trunk instead.", "");
    }
  }

  Run& run_;
  Workspace& workspace_;
  Strings touched_;
  Strings others_;
  Patch patch_;
  LintFindings own_;
  LintFindings inherited_;
  LintFindings by_agent_;
  std::optional<LintFindings> before_change_;
  std::map<std::string, std::string> old_code_;
};

}  // namespace

bool mend_lint_job(Run& run) {
  const Checkout& checkout = run.checkout();
  const Strings linter = project_linter(checkout);
  const bool can_lint =
      !linter.empty() && find_program(checkout.command(linter).argv.front(), checkout.environment(), checkout.root());
  if (!can_lint && !run.record.job_kind) {
    return false;
  }
  if (!can_lint) {
    throw Error(linter.empty() ? "a lint job failed, but this project has no linter that nightfix knows"
                               : "the project's linter, " + linter.front() + ", is not on the PATH",
                "Install it, or set `lint.command` in the settings, then run `nightfix resume`.");
  }
  // A fix for a test that is found later must pass the same linter.
  run.session.checkout.settings.lint_command = linter;
  return LintJob(run).mend();
}

}  // namespace nightfix
