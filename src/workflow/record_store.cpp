#include "workflow/record_store.hpp"

#include "util/named_json.hpp"

// These names are the journal's format: add to them freely, and change one only with a migration.

namespace nightfix {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TestId, file, class_name, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FailedTest, test, error, traceback, variables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Evidence, line, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Position, branch, commit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Suspect, commit, subject, is_nested, score, reasons)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(EarlierNight, date, outcome)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FailureRecord, reported, before, after, local_error, local_traceback,
                                                outcome, note, cause, nights)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CauseRecord, title, category, reasons, suspects, culprit,
                                                culprit_subject, tried, next_action, commit, is_nested, message, diff,
                                                parent, other_files, tracking_issue, patch_file, brief_file)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ProbeRecord, commit, subject, is_nested, age, built, failed, passed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CarriedFix, cause, tests, is_skip)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RunRecord, state, report_key, date, started, run_url, job_kind,
                                                is_whole_job, evidence, warnings, other_failed_jobs, origin,
                                                nested_origin, commit, ops_commit, last_good, trunk, trunk_commit, base,
                                                nested_base, branch, nested_branch, nested_name, trunk_probed,
                                                passing_on_trunk, steadily_failing, tips_before_rebase, carried, builds,
                                                failures, causes, probes, seconds)

namespace {

constexpr const char* kCurrentRunFact = "current-run";
constexpr std::size_t kRecentRuns = 14;

}  // namespace

void store_record(Journal& journal, RunRecord& record) { record.id = journal.store_run(record.id, record); }

RunRecord load_record(const Journal& journal, long id) {
  auto record = journal.run(id).get<RunRecord>();
  record.id = id;
  return record;
}

std::optional<RunRecord> current_record(const Journal& journal) {
  const Json id = journal.recall(kCurrentRunFact);
  return id.is_null() ? std::nullopt : std::optional(load_record(journal, id.get<long>()));
}

void make_current(Journal& journal, const RunRecord& record) { journal.remember(kCurrentRunFact, record.id); }

std::optional<RunRecord> current_record(const Checkout& checkout) {
  return Journal::exists_in(checkout.state_dir()) ? current_record(Journal(checkout.state_dir())) : std::nullopt;
}

std::vector<RunRecord> recent_records(const Journal& journal) {
  std::vector<RunRecord> records;
  for (const long id : journal.run_ids()) {
    if (records.size() < kRecentRuns) {
      records.push_back(load_record(journal, id));
    }
  }
  return records;
}

}  // namespace nightfix
