#include "workflow/mend.hpp"

#include <set>

#include "util/progress.hpp"
#include "workflow/rebase.hpp"
#include "workflow/settle.hpp"

namespace nightfix {
namespace {

/// Recipes narrow and step up after each rejection; this ends a chain that gets nowhere.
constexpr std::size_t kMostRejections = 12;

/// What a candidate does, whatever else has changed in its files since it was made.
std::string essence_of(const Candidate& candidate) {
  std::string essence = candidate.recipe;
  for (const FileChange& change : candidate.patch) {
    const std::string before = change.before.value_or("");
    const std::string after = change.after.value_or("");
    const auto [old_start, new_start] = std::ranges::mismatch(before, after);
    const auto [old_end, new_end] = std::mismatch(before.rbegin(), std::reverse_iterator(old_start), after.rbegin(),
                                                  std::reverse_iterator(new_start));
    essence += change.path + std::string(old_start, old_end.base()) + '\0' + std::string(new_start, new_end.base());
  }
  for (const TestId& test : candidate.tests) {
    essence += test.text();
  }
  return digest(essence);
}

struct MendTask {
  Group group;
  std::vector<Rejection> rejections{};
  std::set<std::string> tried{};
  bool goes_alone = false;  ///< A shared run that had one of its edits got worse.
};

class Mender {
 public:
  Mender(Run& run, const std::vector<Group>& groups)
      : run_(run), gates_(run.checkout(), run.session.workspace, run.session.builder, run.session.runner) {
    for (const Group& group : groups) {
      tasks_.push_back({group});
    }
  }

  void mend() {
    while (!mend_together()) {
    }
    for (MendTask& task : tasks_) {
      while (const auto candidate = next_candidate(task)) {
        say("Trying: " + candidate->summary);
        task.tried.insert(essence_of(*candidate));
        if (const auto patch = judge_for_run(run_, *candidate)) {
          settle(run_, *patch);
          tree_.reset();
        } else {
          reject(task, patch.error());
        }
      }
    }
  }

 private:
  using Stack = std::vector<std::pair<MendTask*, Candidate>>;

  /// False if the shared run got worse; the edits that may be to blame then go alone, and the rest try again.
  bool mend_together() {
    Stack stack;
    for (MendTask& task : tasks_) {
      admit_what_can_share(task, stack);
    }
    const auto verified = gates_.conclude();
    claimed_.clear();
    tree_.reset();
    if (!verified) {
      blame(stack, verified.error());
      return false;
    }
    for (const VerifiedPatch& patch : *verified) {
      settle(run_, patch);
    }
    return true;
  }

  void admit_what_can_share(MendTask& task, Stack& stack) {
    while (const auto candidate = task.goes_alone ? std::nullopt : next_candidate(task)) {
      const std::vector<Reproduction> targets = targets_of(run_, candidate->tests);
      if (!gates_.can_share(*candidate, targets)) {
        return;
      }
      say("Trying: " + candidate->summary);
      if (const auto rejection = gates_.admit(*candidate, targets)) {
        reject(task, *rejection);
      } else {
        claimed_.insert(candidate->tests.begin(), candidate->tests.end());
        stack.emplace_back(&task, *candidate);
        tree_.reset();
      }
    }
  }

  void blame(const Stack& stack, const std::vector<TestResult>& worse) {
    if (stack.size() == 1) {
      reject(*stack[0].first, {stack[0].second, "in the whole file " + describe_results(worse), worse});
      return;
    }
    say("The shared run got worse, so its edits are tried one by one: " + describe_results(worse));
    for (const auto& entry : stack) {
      const Candidate& candidate = entry.second;
      entry.first->goes_alone |= std::ranges::any_of(worse, [&](const TestResult& result) {
        const std::string& file = result.test.file;
        return has(candidate.other_files, file) ||
               std::ranges::find(candidate.tests, file, &TestId::file) != candidate.tests.end();
      });
    }
    if (std::ranges::none_of(stack, [](const auto& entry) { return entry.first->goes_alone; })) {
      stack.front().first->goes_alone = true;
    }
  }

  void reject(MendTask& task, const Rejection& rejection) {
    note_rejection(run_, rejection);
    task.tried.insert(essence_of(rejection.candidate));
    task.rejections.push_back(rejection);
  }

  std::optional<Candidate> next_candidate(const MendTask& task) {
    Group open = task.group;
    std::erase_if(open.failures, [&](const FailedTest& failed) {
      return run_.failure(failed.test).outcome || claimed_.contains(failed.test);
    });
    if (open.failures.empty() || task.rejections.size() >= kMostRejections) {
      return std::nullopt;
    }
    std::set<TestId> open_tests;
    for (const FailedTest& failed : open.failures) {
      open_tests.insert(failed.test);
    }
    for (Candidate& candidate : candidates_for(open, open_tests, task)) {
      std::erase_if(candidate.tests, [&](const TestId& test) { return !open_tests.contains(test); });
      if (!candidate.tests.empty() && !candidate.patch.empty() && !task.tried.contains(essence_of(candidate))) {
        return std::move(candidate);
      }
    }
    return std::nullopt;
  }

  std::vector<Candidate> candidates_for(const Group& open, const std::set<TestId>& open_tests, const MendTask& task) {
    if (!tree_) {
      tree_.emplace(run_.checkout());
    }
    std::vector<Candidate> candidates = propose({.group = open, .tree = *tree_, .rejections = task.rejections});
    for (const CarriedFix& fix : run_.record.carried) {
      if (std::ranges::any_of(fix.tests, [&](const TestId& test) { return open_tests.contains(test); })) {
        if (auto candidate = replayed(run_.checkout(), fix)) {
          candidates.insert(candidates.begin(), std::move(*candidate));
        }
      }
    }
    return candidates;
  }

  Run& run_;
  Gates gates_;
  std::vector<MendTask> tasks_;
  std::set<TestId> claimed_;  ///< Tests whose edit is admitted and waits for the shared run.
  std::optional<SourceTree> tree_;
};

}  // namespace

void mend_with_recipes(Run& run, const std::vector<Group>& groups) { Mender(run, groups).mend(); }

Group still_failing(Run& run, Group group) {
  std::erase_if(group.failures, [&](const FailedTest& failed) { return !run.failure(failed.test).is_open(); });
  return group;
}

}  // namespace nightfix
