#include <fmt/format.h>

#include "commands/report_operands.hpp"
#include "present/table.hpp"

namespace nightfix {
namespace {

Json parsed_json(Report report) {
  Json tests = Json::array();
  for (FailedTest& listed : report.tests) {
    const FailedTest failure = std::move(listed);  // Freed as it goes, which halves the peak for a long list.
    tests.push_back({{"file", or_null(failure.test.file)},
                     {"class", or_null(failure.test.class_name)},
                     {"name", or_null(failure.test.name)},
                     {"error", or_null(failure.error)}});
    // Left out where unknown: with 50,000 failures each key costs megabytes.
    if (!failure.traceback.empty()) {
      tests.back()["traceback"] = failure.traceback;
    }
    if (!failure.variables.empty()) {
      tests.back()["variables"] = failure.variables;
    }
  }
  Json evidence = Json::array();
  for (const Evidence& line : report.evidence) {
    evidence.push_back({{"line", line.line}, {"text", line.text}});
  }
  Json json{{"commit", or_null(report.commit)},
            {"ops_commit", or_null(report.ops_commit)},
            {"last_good", or_null(report.last_good)},
            {"date", or_null(report.date)},
            {"job_kind", or_null(report.job_kind ? name_of(*report.job_kind) : "")},
            {"run_url", or_null(report.run_url)},
            {"evidence", std::move(evidence)},
            {"warnings", report.warnings}};
  json["tests"] = std::move(tests);
  return json;
}

std::string facts_text(const Report& report) {
  const std::string kind =
      report.job_kind ? name_of(*report.job_kind) : "failed, of a kind that the report does not say";
  Table facts;
  for (const auto& [label, value] : {std::pair{"job", report.job_kind == JobKind::none ? "passed" : kind},
                                     {"commit", report.commit},
                                     {"torch-xpu-ops", report.ops_commit},
                                     {"last good", report.last_good},
                                     {"date", report.date},
                                     {"run", report.run_url}}) {
    if (!value.empty()) {
      facts.add({{label, Tone::dim}, value});
    }
  }
  return facts.text();
}

std::string parsed_text(const Report& report) {
  std::string text = facts_text(report);
  std::map<std::string, Table> by_file;
  for (const FailedTest& failure : report.tests) {
    const std::string name = TestId{.class_name = failure.test.class_name, .name = failure.test.name}.text();
    by_file[failure.test.file].add({name.empty() ? "(the whole file)" : name, shorten(first_line(failure.error), 100)});
  }
  for (const auto& [file, tests] : by_file) {
    text += fmt::format("\n{}\n{}", paint(file.empty() ? "(file not named)" : file, Tone::strong), tests.text());
  }
  if (report.tests.empty() && !report.evidence.empty()) {
    Table evidence({"line", "evidence"});
    for (const Evidence& line : report.evidence) {
      evidence.add({{std::to_string(line.line), Tone::dim}, line.text});
    }
    text += fmt::format("\n{}", evidence.text());
  }
  for (const std::string& warning : report.warnings) {
    text += fmt::format("\n{}\n", paint("warning: " + warning, Tone::warning));
  }
  return text;
}

}  // namespace

CommandSpec parse_command() {
  return {
      .name = "parse",
      .summary = "Show what a report says: the commit, the date and the failing tests",
      .options = {report_operands()},
      .examples = {"nightfix parse nightly.eml", "gh run view --log-failed | nightfix parse - --json"},
      .perform = [](const Arguments& arguments) -> Reply {
        Report report = given_report(arguments, find_checkout(arguments), Fetch::given_urls);
        std::string text = arguments.flag("json") ? "" : parsed_text(report);
        return {parsed_json(std::move(report)), std::move(text)};
      },
      .read_only = true,
  };
}

}  // namespace nightfix
