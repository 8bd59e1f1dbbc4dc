#include "workflow/run.hpp"

#include <fmt/format.h>

#include "build/pin.hpp"
#include "util/progress.hpp"
#include "workflow/record_store.hpp"

namespace nightfix {

Run::Run(Session& opened, RunRecord stored)
    : session(opened),
      record(std::move(stored)),
      builds_before_(record.builds - opened.builder.builds()),
      seconds_before_(record.seconds) {}

void Run::save() {
  record.builds = builds_before_ + session.builder.builds();
  for (const auto& [activity, seconds] : time_by_activity()) {
    record.seconds[activity] = seconds_before_[activity] + seconds;
  }
  store_record(session.journal, record);
}

void Run::warn(const std::string& warning) {
  say("warning: " + warning);
  add_once(record.warnings, warning);
}

void Run::place_branch(const Git& repository, const std::string& branch, const std::string& base) {
  const std::string ref = "refs/heads/" + branch;
  auto tip = repository.resolve(ref);
  if (tip && *tip != base && has(record.tips_before_rebase, *tip)) {
    if (!repository.is_ancestor(*tip, base)) {
      repository.output({"update-ref", "refs/nightfix/before-rebase/" + short_hash(*tip), *tip});
    }
    session.workspace.move(repository, {"", base});
    repository.output({"update-ref", "-m", "nightfix: rebase", ref, base, *tip});
    tip = base;
  }
  if (tip && !repository.is_ancestor(base, *tip)) {
    throw Error(fmt::format("the branch {} in {} no longer grows from {}", branch, repository.root().string(),
                            short_hash(base)),
                "Rename that branch, then run the report again.");
  }
  session.workspace.move(repository, {branch, tip.value_or(base)});
}

void Run::enter_branch() { place_branch(checkout().git, record.branch, record.base); }

void Run::enter_nested_branch() {
  const Git nested = checkout().nested().value();
  if (record.nested_branch.empty()) {
    record.nested_base = nested.head();
    record.nested_branch = record.branch;
    save();
  }
  place_branch(nested, record.nested_branch, record.nested_base);
}

FreshBuild Run::build() {
  if (!record.nested_branch.empty() && checkout().nested()) {
    enter_nested_branch();
    return session.builder.ensure_fresh(checkout().nested()->head());
  }
  const std::string pin = pinned_commit(checkout());
  FreshBuild built = session.builder.ensure_fresh(record.nested_base.empty() ? pin : record.nested_base);
  // On a branch, a commit other than the pin is what every later build takes, the user's own too.
  if (const auto nested = checkout().nested(); nested && !pin.empty() && nested->resolve(pin) != nested->head()) {
    enter_nested_branch();
  }
  return built;
}

std::size_t Run::cause_of_exactly(const std::vector<TestId>& tests) {
  std::size_t cause = failure(tests.at(0)).cause.value();
  const auto shared = std::ranges::count_if(tests, [&](const TestId& test) { return failure(test).cause == cause; });
  if (std::ranges::count(record.failures, cause, &FailureRecord::cause) > shared) {
    record.causes.push_back(CauseRecord(record.causes[cause]));
    cause = record.causes.size() - 1;
  }
  for (const TestId& test : tests) {
    failure(test).cause = cause;
  }
  return cause;
}

void Run::commit_cause(std::size_t cause, const std::function<std::string()>& commit) {
  const bool is_nested = record.causes.at(cause).is_nested;
  if (is_nested) {
    enter_nested_branch();
  }
  record.causes[cause].parent = (is_nested ? checkout().nested().value() : checkout().git).head();
  save();
  note_commit(cause, commit());
  save();
  say(fmt::format("Committed {} {}", short_hash(record.causes[cause].commit),
                  first_line(record.causes[cause].message)));
}

void Run::note_commit(std::size_t cause, const std::string& commit) {
  record.causes[cause].commit = commit;
  for (FailureRecord& failure : record.failures) {
    if (failure.cause == cause) {
      failure.outcome = failure.after == Verdict::skipped ? Outcome::skipped : Outcome::fixed;
    }
  }
}

void Run::keep_causes(const std::function<bool(std::size_t)>& is_kept) {
  std::vector<CauseRecord> kept;
  std::vector<std::optional<std::size_t>> new_index(record.causes.size());
  for (std::size_t index = 0; index < record.causes.size(); ++index) {
    if (is_kept(index)) {
      new_index[index] = kept.size();
      kept.push_back(record.causes[index]);
    }
  }
  record.causes = std::move(kept);
  for (FailureRecord& failure : record.failures) {
    failure.cause = failure.cause ? new_index.at(*failure.cause) : std::nullopt;
  }
}

void Run::reopen() {
  keep_causes([&](std::size_t index) {
    const CauseRecord& cause = record.causes[index];
    const auto repository = cause.is_nested ? checkout().nested() : checkout().git;
    const auto tip =
        repository && !cause.parent.empty() ? repository->resolve("refs/heads/" + record.branch) : std::nullopt;
    if (tip && cause.commit.empty() && repository->resolve(*tip + "^") == cause.parent &&
        contains(repository->subject(*tip), first_line(cause.message))) {
      note_commit(index, *tip);
    }
    return tip && !cause.commit.empty() && repository->is_ancestor(cause.commit, *tip);
  });
  for (FailureRecord& failure : record.failures) {
    if (!failure.cause) {
      failure = {.reported = failure.reported, .before = failure.before};
    }
  }
  record.state = RunState::unfinished;
}

void Run::finish() {
  for (const CarriedFix& fix : record.carried) {
    const auto still_fails = [&](const TestId& test) { return lists(test) && failure(test).is_open(); };
    if (!fix.cause.commit.empty() && std::ranges::any_of(fix.tests, still_fails)) {
      add_once(record.warnings, fmt::format("The fix {} did not hold after the rebase and has left the branch. A ref "
                                            "under refs/nightfix/before-rebase/ keeps it.",
                                            short_hash(fix.cause.commit)));
    }
  }
  std::set<std::optional<std::size_t>> in_use;
  for (FailureRecord& failure : record.failures) {
    failure.outcome =
        failure.outcome.value_or(failure.before == Verdict::not_found ? Outcome::cannot_verify : Outcome::unfixed);
    in_use.insert(failure.cause);
  }
  keep_causes([&](std::size_t index) { return in_use.contains(index); });
  record.state = RunState::finished;
  save();
}

bool Run::lists(const TestId& test) {
  const auto known = failure_index_.find(test);
  if (known == failure_index_.end() || known->second >= record.failures.size() ||
      record.failures[known->second].reported.test != test) {
    failure_index_.clear();
    for (std::size_t index = 0; index < record.failures.size(); ++index) {
      failure_index_[record.failures[index].reported.test] = index;
    }
  }
  return failure_index_.contains(test);
}

FailureRecord& Run::failure(const TestId& test) {
  if (!lists(test)) {
    throw std::logic_error("the run has no failure " + test.text());
  }
  return record.failures[failure_index_.at(test)];
}

}  // namespace nightfix
