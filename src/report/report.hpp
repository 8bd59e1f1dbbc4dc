#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/test_id.hpp"
#include "util/names.hpp"
#include "util/text.hpp"

namespace nightfix {

enum class JobKind { test, build, lint, infra, none };
constexpr auto names_of(JobKind /*unused*/) { return std::array{"test", "build", "lint", "infra", "none"}; }

struct FailedTest {
  TestId test;
  std::string error{};  ///< The exception's type and whole message, which may span lines.
  std::string traceback{};
  std::map<std::string, std::string> variables{};  ///< From the repro line, unfiltered.
};

struct Evidence {
  std::size_t line = 0;
  std::string text;
};

/// What one or more reports say. Unknown values are empty. Hashes are as the report spells them.
struct Report {
  std::string commit;
  std::string ops_commit;
  std::string last_good;
  std::string date;  ///< YYYY-MM-DD
  std::string run_url;
  std::optional<JobKind> job_kind;  ///< `none` is a green report; unset is a failure of unknown kind.
  std::vector<FailedTest> tests;
  std::vector<Evidence> evidence;  ///< Most telling first.
  Strings warnings;
  Strings other_failed_jobs{};   ///< For each that failed in another way than `job_kind`: its name, and what to do.
  bool is_of_other_job = false;  ///< A green report of a lint or a build job, which says nothing of tests.
};

/// A user's own rule for a telling line.
struct LogPattern {
  std::string regex;
  std::string kind;  ///< The name of a JobKind.
};

/// Reads files, folders and "-" into one report. Throws if nothing in them is recognised.
Report read_reports(const Strings& sources, const std::vector<LogPattern>& user_patterns = {});

}  // namespace nightfix
