#include "workflow/culprits.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <numeric>

#include "diagnose/triage.hpp"
#include "workflow/line_prober.hpp"

namespace nightfix {
namespace {

constexpr long kLeadOfAnError = 3;
constexpr std::size_t kMostRunsForAnError = 9;

std::string subject_in(const Checkout& checkout, const std::string& commit, bool is_nested) {
  return (is_nested ? checkout.nested().value() : checkout.git).subject(commit);
}

std::vector<ProbeRun> sightings_of(const Probe* probe, const TestId& test) {
  return probe != nullptr && probe->sightings.contains(test.text()) ? probe->sightings.at(test.text())
                                                                    : std::vector<ProbeRun>();
}

/// The error that leads all others by a margin, as a flaky test's occasional one does not. Empty if none does.
std::string usual_error(const std::vector<ProbeRun>& sightings) {
  for (const ProbeRun& one : sightings) {
    long lead = 0;
    for (const ProbeRun& other : sightings) {
      const Sign sign = sign_of(other, one.error);
      lead += sign == Sign::bad ? 1 : sign == Sign::other ? -1 : 0;
    }
    if (lead >= kLeadOfAnError && sign_of(one, "") == Sign::bad) {
      return one.error;
    }
  }
  return "";
}

std::string why_unproved(const CommitLine& line, const SearchResult& result) {
  const std::string first = short_hash(line[std::min(result.first, result.last)].commit);
  const std::string last = short_hash(line[result.last].commit);
  const std::string range = result.first == result.last
                                ? first + " is not proved guilty"
                                : fmt::format("The culprit is one of the {} from {} to {}{}",
                                              counted(result.last - result.first + 1, "commit"), first, last,
                                              result.first == 0 ? ", or older" : "");
  switch (result.end) {
    case SearchEnd::older:
      return fmt::format("It fails at {} already, the oldest commit searched.", first);
    case SearchEnd::never_fails:
      return fmt::format("It does not fail at {}.", last);
    case SearchEnd::too_noisy:
      return range + ": the test is too flaky to tell more.";
    case SearchEnd::out_of_builds:
      return range + ": the builds allowed are spent.";
    default:
      return range + ": the commits that would tell do not build, or the test fails there in another way.";
  }
}

/// What the runs along `line` say of the ends of the line inside its commit `stop`. An end that is the same build as
/// that commit, or as its parent, needs no second proof.
std::vector<Observation> carried_inside(const std::vector<Observation>& known, const CommitLine& line, std::size_t stop,
                                        const CommitLine& inside) {
  const auto is_same = [](const Stop& one, const Stop& other) { return one.point.key() == other.point.key(); };
  std::vector<Observation> carried;
  for (const Observation& seen : known) {
    if (seen.sign != Sign::good && seen.sign != Sign::bad) {
      continue;
    }
    if (seen.commit > stop && is_same(inside.back(), line[stop])) {
      carried.push_back({inside.size() - 1, seen.test, seen.sign});
    } else if (seen.commit < stop - 1 && is_same(inside.front(), line[stop - 1])) {
      carried.push_back({0, seen.test, seen.sign});
    }
  }
  return carried;
}

class CulpritSearch {
 public:
  CulpritSearch(const Checkout& checkout, ProbeLog& log, const CulpritRequest& request)
      : checkout_(checkout), log_(log), request_(request), failures_(request.failures) {}

  /// The bad commit must be checked out.
  std::vector<Culprit> search() {
    const HistoryRange& range = request_.range;
    const CommitLine line = line_of(checkout_, range);
    if (!request_.seen_at_bad.empty() && log_.find(line.back().point) == nullptr) {
      log_.note(line.back(), 0, request_.seen_at_bad);
    }
    if (resolve_tests() || log_.is_ready(line.back().point) || log_.find(line.back().point) != nullptr) {
      learn_errors(line.back());
    }
    SourceTree tree(checkout_);
    suspects_ = all_suspects(failures_, tree, range);
    search_whole(line, !range.last_good.empty());
    if (std::ranges::any_of(failures_,
                            [&](const FailedTest& failure) { return may_have_met_another_fault(failure); })) {
      learn_errors(line.back());
      search_whole(line, !range.last_good.empty());
    }
    return culprits_;
  }

 private:
  /// True if one build of the bad commit is likely to save more: a name may be misspelt, or builds cost nothing.
  bool resolve_tests() {
    SourceTree tree(checkout_);
    bool is_doubtful = checkout_.settings.build_command.empty();
    for (FailedTest& failure : failures_) {
      const auto resolved = resolve_test(tree, failure.test);
      if (!resolved) {
        throw Error(fmt::format("{} at the bad commit: {}", failure.test.text(), resolved.error()),
                    "Name a test as file::Class::name, with the file's path from the checkout's root.");
      }
      failure.test = *resolved;
      is_doubtful |= failure.error.empty() && !resolved->name.empty() && !locate_test(tree, *resolved);
    }
    return is_doubtful;
  }

  /// The error at the bad commit is the one to look for, and its traceback sharpens the ranking.
  void learn_errors(const Stop& bad) {
    for (;;) {
      std::vector<TestRequest> requests;
      for (FailedTest& failure : failures_) {
        const std::vector<ProbeRun> seen = sightings_of(log_.find(bad.point), failure.test);
        failure.error = failure.error.empty() ? usual_error(seen) : failure.error;
        if (failure.error.empty() && seen.size() < kMostRunsForAnError) {
          requests.push_back({failure.test, failure.variables});
        }
      }
      const std::vector<TestResult> results =
          requests.empty() ? std::vector<TestResult>() : log_.run_at(bad, 0, requests);
      if (results.empty()) {
        return;
      }
      for (const TestResult& result : results) {
        std::ranges::find(failures_, result.test, &FailedTest::test)->traceback = result.traceback;
      }
    }
  }

  /// With no error to go by, any failure counted as bad. That misleads where the file was broken for a while.
  bool may_have_met_another_fault(const FailedTest& failure) const {
    static const RE2 broken_file(R"(^(Import|ModuleNotFound|Syntax|Indentation|Name)Error)");
    std::string first;
    for (const Probe& probe : log_.probes()) {
      for (const ProbeRun& seen :
           failure.error.empty() ? sightings_of(&probe, failure.test) : std::vector<ProbeRun>()) {
        if (sign_of(seen, "") == Sign::bad) {
          first = first.empty() ? seen.error : first;
          if (RE2::PartialMatch(seen.error, broken_file) || !same_error(first, seen.error)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  void search_whole(const CommitLine& line, bool starts_good) {
    culprits_.clear();
    for (const FailedTest& failure : failures_) {
      culprits_.push_back({failure.test});
    }
    std::vector<std::size_t> all(failures_.size());
    std::iota(all.begin(), all.end(), 0);
    search_along(line, all, starts_good);
  }

  /// `tests`, and the tests of `carried`, are places in `failures_`.
  void search_along(const CommitLine& line, const std::vector<std::size_t>& tests, bool starts_good,
                    const std::vector<Observation>& carried = {}) {
    SearchPlan plan{.commits = line.size(), .starts_good = starts_good};
    std::vector<FailedTest> failures;
    for (const std::size_t test : tests) {
      failures.push_back(failures_[test]);
      plan.scores.push_back(scores_along(line, suspects_[test]));
    }
    LineProber prober(log_, line, failures);
    plan.known = prober.known();
    for (const Observation& seen : carried) {
      if (const auto place = std::ranges::find(tests, seen.test); place != tests.end()) {
        plan.known.push_back({seen.commit, static_cast<std::size_t>(place - tests.begin()), seen.sign});
      }
    }
    if (request_.most_builds && !checkout_.settings.build_command.empty()) {
      plan.most_builds = static_cast<std::size_t>(std::max(0, *request_.most_builds - log_.builds()));
    }
    const std::vector<SearchResult> results = search_culprits(plan, prober);

    std::map<std::size_t, std::vector<std::size_t>> by_stop;
    for (std::size_t index = 0; index < tests.size(); ++index) {
      note_result(line, results[index], culprits_[tests[index]]);
      if (results[index].end == SearchEnd::found) {
        by_stop[results[index].first].push_back(tests[index]);
      }
    }
    const std::vector<Observation> known = LineProber(log_, line, failures_).known();
    for (const auto& [stop, its_tests] : by_stop) {
      if (const CommitLine inside = line_inside(checkout_, line[stop - 1], line[stop]); inside.size() > 1) {
        search_along(inside, its_tests, true, carried_inside(known, line, stop, inside));
      }
    }
  }

  /// A search inside a merge or a pin move that proves nothing finer leaves that commit as the culprit.
  void note_result(const CommitLine& line, const SearchResult& result, Culprit& culprit) const {
    const bool is_inside = !culprit.commit.empty();
    if (result.end != SearchEnd::found) {
      const bool is_range = result.end != SearchEnd::older && result.end != SearchEnd::never_fails;
      culprit.note = !is_inside ? why_unproved(line, result)
                     : is_range ? "Among the commits that it brings in: " + why_unproved(line, result)
                                : "None of the commits that it brings in is to blame alone.";
      culprit.end = is_inside ? culprit.end : result.end;
      culprit.oldest = is_range ? line[result.first].commit : "";
      culprit.newest = is_range ? line[result.last].commit : "";
      return;
    }
    const Stop& stop = line[result.first];
    if (stop.is_nested && is_inside && !culprit.is_nested) {
      culprit.pin_move = culprit.commit;
    }
    culprit.commit = stop.commit;
    culprit.is_nested = stop.is_nested;
    culprit.subject = subject_in(checkout_, stop.commit, stop.is_nested);
    const std::vector<ProbeRun> before = sightings_of(log_.find(line[result.first - 1].point), culprit.test);
    const Verdict at_parent =
        std::ranges::find_if(before, [](const ProbeRun& seen) { return sign_of(seen, "") == Sign::good; })->verdict;
    culprit.is_new_test = at_parent == Verdict::not_found || at_parent == Verdict::skipped;
    culprit.note = at_parent == Verdict::not_found ? "The test is new there: its parent does not have it."
                   : at_parent != Verdict::passed
                       ? fmt::format("At its parent the test is {}, so the fault may be older.", name_of(at_parent))
                   : result.is_noisy ? "The test is flaky, so it was repeated until the difference was beyond chance."
                                     : "";
  }

  const Checkout& checkout_;
  ProbeLog& log_;
  const CulpritRequest& request_;
  std::vector<FailedTest> failures_;
  std::vector<std::vector<Suspect>> suspects_;
  std::vector<Culprit> culprits_;
};

}  // namespace

std::vector<Culprit> find_culprits(Session& session, ProbeLog& log, const CulpritRequest& request) {
  std::vector<Culprit> culprits;
  session.workspace.excursion([&] {
    session.workspace.move(session.checkout.git, {"", request.range.bad});
    culprits = CulpritSearch(session.checkout, log, request).search();
  });
  return culprits;
}

std::vector<ProbeRecord> probe_records(const Checkout& checkout, const ProbeLog& log) {
  std::vector<ProbeRecord> records;
  for (const Probe& probe : log.probes()) {
    ProbeRecord record{probe.commit, subject_in(checkout, probe.commit, probe.is_nested), probe.is_nested, probe.age,
                       probe.built};
    for (const auto& [test, sightings] : probe.sightings) {
      const auto share = [&all = sightings](Sign sign) {
        return std::ranges::count_if(all, [&](const ProbeRun& seen) { return sign_of(seen, "") == sign; });
      };
      if (share(Sign::bad) + share(Sign::good) > 0) {
        (share(Sign::bad) > share(Sign::good) ? record.failed : record.passed).push_back(test);
      }
    }
    records.push_back(std::move(record));
  }
  return records;
}

}  // namespace nightfix
