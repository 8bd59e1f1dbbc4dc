#include "workflow/sweep.hpp"

#include <set>

#include "build/doctor.hpp"
#include "build/pin.hpp"
#include "fix/sweepable.hpp"
#include "util/progress.hpp"
#include "workflow/plan.hpp"
#include "workflow/record_store.hpp"
#include "workflow/settle.hpp"

namespace nightfix {
namespace {

/// One marker on its way through the gates.
struct Trial {
  SweptMarker& marker;
  std::vector<Reproduction> hidden{};  ///< With what they did under the marker.
  std::vector<TestId> still_failing{};
};

class Sweeper {
 public:
  Sweeper(Session& session, int runs)
      : run_(session, run_without_report(session.checkout)),
        gates_(session.checkout, session.workspace, session.builder, session.runner),
        options_{.least_runs = runs} {
    run_.record.nested_base = wanted_nested_commit(session.checkout);
  }

  std::optional<RunRecord> sweep(std::vector<SweptMarker>& markers) {
    std::deque<Trial> trials;
    SourceTree tree(run_.checkout());
    for (SweptMarker& marker : markers) {
      if (marker.outcome == SweepOutcome::to_try) {
        marker.outcome = SweepOutcome::kept;
        find_hidden(tree, trials.emplace_back(Trial{marker}));
      }
    }
    // Removals share one whole-file run. If it gets worse, each has its own.
    std::vector<Trial*> admitted;
    for (Trial& trial : trials) {
      if (admit(trial)) {
        admitted.push_back(&trial);
      }
    }
    if (!conclude(admitted)) {
      for (Trial* trial : admitted) {
        for (bool may_hold = admitted.size() > 1 || !trial->still_failing.empty(); may_hold;) {
          const std::size_t before = trial->still_failing.size();
          may_hold = admit(*trial) && !conclude({trial}) && trial->still_failing.size() > before;
        }
      }
    }
    if (run_.record.id == 0) {
      return std::nullopt;
    }
    run_.finish();
    return run_.record;
  }

 private:
  static const Marker* find_again(SourceTree& tree, const SweptMarker& swept) {
    const std::vector<Marker>& markers = markers_in(tree, *tree.file(swept.file));
    const auto found = std::ranges::find(markers, swept.identity, identity_of);
    return found == markers.end() ? nullptr : &*found;
  }

  const std::vector<TestId>& tests_in(const std::string& file) {
    if (!listed_.contains(file)) {
      listed_[file] = run_.session.runner.list_tests(run_.build(), {{.file = file}});
    }
    return listed_.at(file);
  }

  void find_hidden(SourceTree& tree, Trial& trial) {
    const Marker& marker = *find_again(tree, trial.marker);
    const std::string device = device_swept(tree, trial.marker.file);
    std::vector<TestRequest> requests;
    for (const std::string& file : files_hidden_by(tree, marker)) {
      for (const TestId& test : tests_in(file)) {
        const Case one = case_of(tree, test);
        if ((device.empty() || one.device == device) && is_about(marker, test, one.site) &&
            reaches_dtype(marker, one.dtype)) {
          requests.push_back({test});
        }
      }
    }
    trial.marker.reason = "it hides no test that exists on this machine";
    for (const TestResult& result :
         requests.empty() ? std::vector<TestResult>() : run_.session.runner.run_alone(run_.build(), requests)) {
      // No test process reads a skip list, so its tests have just run. An xfail lets them run too.
      const bool has_run = marker.form == MarkerForm::skip_list || marker.effect == Effect::xfail;
      if (has_run && !result.passed() && result.verdict != Verdict::unexpected_success) {
        trial.still_failing.push_back(result.test);
        trial.marker.reason = describe_results({result});
      } else if (!result.passed() || marker.form == MarkerForm::skip_list) {
        trial.hidden.push_back({.reported = {result.test}, .result = result, .finding = Finding::reproduced});
      }
    }
  }

  /// Narrows the removal until the tests that are left pass, or none is.
  bool admit(Trial& trial) {
    while (!trial.hidden.empty()) {
      const std::optional<Candidate> candidate = candidate_for(trial);
      if (!candidate) {
        return false;
      }
      say("Trying: " + candidate->summary);
      const std::optional<Rejection> rejection = gates_.admit(*candidate, trial.hidden, options_);
      if (!rejection) {
        return true;
      }
      trial.marker.reason = rejection->reason;
      if (!keep_marker_for(trial, rejection->results)) {
        return false;
      }
    }
    return false;
  }

  static bool keep_marker_for(Trial& trial, const std::vector<TestResult>& results) {
    return std::erase_if(trial.hidden, [&](const Reproduction& target) {
             const bool fails = std::ranges::find(results, target.result.test, &TestResult::test) != results.end();
             if (fails) {
               trial.still_failing.push_back(target.result.test);
             }
             return fails;
           }) > 0;
  }

  std::optional<Candidate> candidate_for(Trial& trial) {
    SourceTree tree(run_.checkout());
    const Marker* marker = find_again(tree, trial.marker);
    Lifting lifting{device_swept(tree, trial.marker.file)};
    for (const TestId& test : trial.still_failing) {
      lifting.still_failing.push_back(case_of(tree, test));
    }
    const auto mend = marker ? lift(*marker, lifting) : tl::unexpected(std::string("another edit changed it"));
    if (!mend) {
      trial.marker.reason = mend.error() + (trial.still_failing.empty() ? "" : ": " + trial.marker.reason);
      return std::nullopt;
    }
    Candidate candidate{.recipe = "sweep",
                        .category = Category::stale_skip,
                        .patch = mend->rewrite.patch(),
                        .summary = mend->summary,
                        .motivation = "These tests pass, and a marker still hides them.",
                        .solution = mend->action};
    std::ranges::transform(trial.hidden, std::back_inserter(candidate.tests),
                           [](const Reproduction& one) { return one.result.test; });
    if (marker->form != MarkerForm::skip_list) {
      candidate.other_files = files_sharing(tree, case_of(tree, candidate.tests.front()));
    }
    return candidate;
  }

  bool conclude(const std::vector<Trial*>& trials) {
    const auto verified = gates_.conclude();
    for (std::size_t index = 0; index < trials.size(); ++index) {
      if (verified) {
        commit(*trials[index], verified->at(index));
      } else {
        trials[index]->marker.reason = "in the whole file " + describe_results(verified.error());
        keep_marker_for(*trials[index], verified.error());
      }
    }
    return verified.has_value();
  }

  /// The run's record lists only what is committed, so `resume` has nothing to repeat.
  void commit(Trial& trial, const VerifiedPatch& patch) {
    if (run_.record.id == 0) {
      run_.save();
      make_current(run_.session.journal, run_.record);
      run_.enter_branch();
    }
    const std::size_t cause = run_.record.causes.size();
    run_.record.causes.push_back({.title = patch.candidate().summary, .category = Category::stale_skip});
    for (const Reproduction& target : trial.hidden) {
      if (!run_.lists(target.result.test)) {
        run_.record.failures.push_back({.reported = target.reported, .before = target.result.verdict});
      }
      run_.failure(target.result.test).cause = cause;
    }
    settle(run_, patch);
    trial.marker.commit = run_.record.causes[cause].commit;
    trial.marker.outcome = trial.still_failing.empty() ? SweepOutcome::removed : SweepOutcome::narrowed;
    trial.marker.reason = fmt::format(
        "{} passed{}", counted(trial.hidden.size(), "test"),
        trial.still_failing.empty() ? "" : fmt::format(", and it stays for {}", trial.still_failing.size()));
  }

  Run run_;
  Gates gates_;
  GateOptions options_;
  std::map<std::string, std::vector<TestId>> listed_;
};

}  // namespace

Strings files_to_sweep(const Checkout& checkout, const Strings& paths, const fs::path& folder) {
  const Strings tracked = checkout.tracked_files();
  std::set<std::string> files;
  for (const std::string& given : paths) {
    const fs::path full = fs::weakly_canonical(is_inside(folder / given, checkout.root()) && fs::exists(folder / given)
                                                   ? folder / given
                                                   : checkout.root() / given);
    const std::string path = full.lexically_relative(fs::weakly_canonical(checkout.root()));
    bool has_python = false;
    for (const std::string& file : tracked) {
      if (file.ends_with(".py") && (path == "." || file == path || file.starts_with(path + "/"))) {
        files.insert(file);
        has_python = true;
      }
    }
    if (!has_python) {
      const auto near = closest(given, tracked);
      throw Error(fmt::format("{} is no tracked Python file or folder of them", given),
                  near ? "Did you mean " + *near + "?" : "Name test files or folders of the checkout.");
    }
  }
  return {files.begin(), files.end()};
}

Sweep plan_sweep(const Checkout& checkout, const Strings& files, bool with_removals) {
  SourceTree tree(checkout);
  std::vector<SweptMarker> markers;
  for (const Marker* marker : markers_to_sweep(tree, files)) {
    const std::string& path = marker->node.file().path();
    SweptMarker swept{path, marker->node.first_line(), marker->effect, quoted_code(marker->node), identity_of(*marker)};
    const auto lifted = lift(*marker, {device_swept(tree, path)});
    swept.reason = lifted ? reason_to_leave(tree, *marker) : lifted.error();
    swept.outcome = !lifted                ? SweepOutcome::refused
                    : swept.reason.empty() ? SweepOutcome::to_try
                                           : SweepOutcome::left_alone;
    if (lifted && with_removals) {
      swept.removal = unified_diff(lifted->rewrite.patch());
    }
    markers.push_back(std::move(swept));
  }
  return {markers};
}

Sweep sweep(Session& session, const Strings& files, int runs) {
  require_clean(session.checkout);
  Sweep result = plan_sweep(session.checkout, files, false);
  if (std::ranges::find(result.markers, SweepOutcome::to_try, &SweptMarker::outcome) != result.markers.end()) {
    require_ready(session.checkout);
    result.run = Sweeper(session, runs).sweep(result.markers);
  }
  return result;
}

}  // namespace nightfix
