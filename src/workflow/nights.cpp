#include "workflow/nights.hpp"

#include <set>

#include "workflow/record_store.hpp"

namespace nightfix {

void consult_earlier_nights(Run& run) {
  RunRecord& record = run.record;
  std::vector<RunRecord> nights = recent_records(run.session.journal);
  std::erase_if(nights, [&](const RunRecord& night) {
    return night.id == record.id || night.is_whole_job || night.date > record.date || night.commit == record.commit;
  });
  std::ranges::stable_sort(nights, std::greater(), &RunRecord::date);
  for (FailureRecord& failure : record.failures) {
    failure.nights.clear();
  }
  for (const RunRecord& night : nights) {
    std::map<TestId, Outcome> listed;
    for (const FailureRecord& failure : night.failures) {
      listed[failure.reported.test] = failure.outcome.value_or(Outcome::unfixed);
    }
    bool shares_a_failure = false;
    for (FailureRecord& failure : record.failures) {
      const auto found = listed.find(failure.reported.test);
      shares_a_failure |= found != listed.end();
      failure.nights.insert(failure.nights.begin(),
                            {night.date, found == listed.end() ? std::nullopt : std::optional(found->second)});
    }
    const bool ran_tests = night.job_kind == JobKind::test || night.job_kind == JobKind::none;
    if (record.last_good.empty() && ran_tests && !shares_a_failure &&
        run.checkout().git.is_ancestor(night.commit, record.commit)) {
      record.last_good = night.commit;
    }
  }
}

void remember_green_night(const Checkout& checkout, RunRecord record, const std::string& commit) {
  if (const auto known = commit.empty() ? std::nullopt : checkout.git.resolve(commit)) {
    Journal journal(checkout.state_dir());
    record.commit = *known;
    if (const auto recent = recent_records(journal);
        std::ranges::find(recent, *known, &RunRecord::commit) == recent.end()) {
      store_record(journal, record);
    }
  }
}

}  // namespace nightfix
