#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"
#include "report/test_ledger.hpp"

namespace nightfix {

/// How directly a report states a value, weakest first.
enum class Directness { unknown, incidental, printed, labelled, explicit_, header };

/// The value stated most directly, and of those the first.
struct BestValue {
  std::string value;
  Directness directness = Directness::unknown;

  void offer(std::string_view candidate, Directness how) {
    if (how > directness && !candidate.empty()) {
      value = candidate;
      directness = how;
    }
  }
};

struct ScoredLine {
  Evidence line;
  int score = 0;
  std::optional<JobKind> kind{};
  bool prefers_last = false;
};

/// One of several failed jobs of a run, judged by its own log.
struct FailedJob {
  std::string name;
  std::string url;
  JobKind kind = JobKind::test;
};

/// What the readers have learnt from one text, or from several once absorbed.
struct ReportFindings {
  TestLedger tests;
  BestValue commit;
  BestValue ops_commit;
  BestValue last_good;
  BestValue date;
  BestValue run_url;
  BestValue job_kind;  ///< By the job's name. Evidence outranks it.
  std::vector<ScoredLine> evidence;
  std::vector<FailedJob> failed_jobs;
  std::size_t stated_failures = 0;
  bool says_failed = false;
  bool says_passed = false;
  bool step_has_failed = false;
  bool other_job_passed = false;
  bool has_withdrawn = false;     ///< Some test is struck through or ticked off.
  std::vector<TestId> recovered;  ///< In the texts absorbed: failed and then passed, or struck out.
  Strings warnings;

  /// Where the head commit of a run in that repository belongs.
  BestValue& commit_of(std::string_view repository);
  std::optional<JobKind> kind_of_cause() const;
  /// Whether more is known than that some job failed.
  bool knows_cause() const;

  void add_evidence(ScoredLine scored);
  /// Notes a job that failed, by its name.
  void add_failed_job(std::string_view name, Directness how);
  void add_passed_job(std::string_view name);
  /// For a report whose every failure has since been withdrawn.
  void take_back_failure();
  /// Adds a finished text. A pass in one text never undoes a failure in another.
  void absorb(ReportFindings text);
  /// Nothing if neither a failure nor a success was recognised.
  std::optional<Report> conclude() &&;
};

/// A line as it is shown to the user.
Evidence quoted_line(std::size_t number, std::string_view text);

}  // namespace nightfix
