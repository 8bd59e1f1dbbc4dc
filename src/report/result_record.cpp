#include "report/result_record.hpp"

#include "report/dates.hpp"
#include "report/failure_details.hpp"
#include "report/hashes.hpp"
#include "report/id_search.hpp"
#include "report/id_spelling.hpp"
#include "report/record_status.hpp"

namespace nightfix {
namespace {

using Role = FieldLabel::Role;

constexpr std::size_t kLongestLabel = 60;

std::string_view value_with_role(const std::vector<RecordField>& fields, Role role) {
  const auto found = std::find_if(fields.begin(), fields.end(), [&](const RecordField& field) {
    return field.label.role == role && !field.label.is_earlier && !field.value.empty();
  });
  return found == fields.end() ? std::string_view() : found->value;
}

std::vector<TestId> tests_in_record(const std::vector<RecordField>& fields) {
  const std::string_view class_path = value_with_role(fields, Role::class_name);
  TestId owner;
  std::vector<TestId> named;
  const auto gather = [&](const RecordField& field) {
    for (TestId& test : tests_in_field(field)) {
      if (!test.name.empty()) {
        named.push_back(std::move(test));
        continue;
      }
      owner.file = test.file.size() > owner.file.size() ? test.file : owner.file;
      owner.class_name = owner.class_name.empty() ? test.class_name : owner.class_name;
    }
  };
  for (const bool labelled : {true, false}) {
    const bool is_needed = named.empty();
    for (const RecordField& field : fields) {
      if (is_needed && !field.label.is_earlier &&
          (labelled ? field.label.is_part_of_test() : field.label.role == Role::other)) {
        gather(field);
      }
    }
  }
  // Beside a class, any name is a test's: gtest's do not start with "test".
  static const TextPattern kAnyName(R"(^[\w/]+(?:\[.*\])?$)");
  if (const auto name = value_with_role(fields, Role::name);
      named.empty() && !class_path.empty() && kAnyName.found_in(name)) {
    named.push_back({.name = std::string(name)});
  }
  for (TestId& test : named) {
    test.class_name = test.class_name.empty() ? owner.class_name : test.class_name;
    test.file = test.file.empty() ? owner.file : test.file;
  }
  return named.empty() && !owner.file.empty() ? std::vector{owner} : named;
}

bool read_hashes_in_record(const std::vector<RecordField>& fields, Gist status, ReportFindings& findings) {
  bool found = false;
  std::string row_label = status == Gist::passing ? "good " : "";
  row_label += status == Gist::failing ? "bad " : "";
  for (const RecordField& field : fields) {
    if (field.label.role == Role::error || field.label.role == Role::traceback) {
      continue;
    }
    const bool has_hash = read_hashes(field.value, row_label + " " + field.label.text, findings);
    if (!has_hash && &field == &fields.front()) {
      row_label += field.value.substr(0, kLongestLabel);
    }
    found = found || has_hash;
  }
  return found;
}

}  // namespace

FieldLabel FieldLabel::of(std::string_view text) {
  FieldLabel label{.text = replace_all(trim(text.substr(0, kLongestLabel)), "_", " ")};
  if (std::count(label.text.begin(), label.text.end(), ' ') > 3 || contains(label.text, "::")) {
    return label;
  }
  constexpr std::array kRoles{std::pair{Role::other, "column_other"},         std::pair{Role::status, "column_status"},
                              std::pair{Role::traceback, "column_traceback"}, std::pair{Role::error, "column_error"},
                              std::pair{Role::class_name, "column_class"},    std::pair{Role::file, "column_file"},
                              std::pair{Role::date, "column_date"},           std::pair{Role::name, "column_name"}};
  const auto* role =
      std::find_if(kRoles.begin(), kRoles.end(), [&](auto entry) { return says(entry.second, label.text); });
  label.role = role == kRoles.end() ? Role::other : role->first;
  label.is_earlier = says("column_earlier", label.text);
  return label;
}

std::vector<TestId> tests_in_field(const RecordField& field) {
  static const TextPattern kOneWord(R"(^[\w./\\\-]+$)");
  if (field.label.role == Role::class_name && kOneWord.found_in(field.value) && !field.value.ends_with(".py")) {
    TestId owner = test_from_class_path(field.value, "");
    return owner.class_name.empty() && !contains(owner.file, "test") ? std::vector<TestId>() : std::vector{owner};
  }
  if (field.label.role == Role::file && kOneWord.found_in(field.value) && contains(field.value, "test") &&
      !says("not_python", field.value)) {
    const auto spelled = test_from_word(field.value);
    return {spelled && !spelled->file.empty() ? *spelled : test_from_class_path("", field.value)};
  }
  std::vector<TestId> tests;
  for (FoundTest& found : find_tests(field.value)) {
    // A cell of words, such as a commit's title, only speaks of tests.
    if (field.label.role != Role::other || !tests.empty() || found.begin <= 2) {
      tests.push_back(std::move(found.test));
    }
  }
  return tests;
}

std::optional<TestLedger::Index> note_by_gist(Sighting sighting, Gist gist, Claim unmarked, ReportFindings& findings) {
  if (gist == Gist::passing) {
    findings.tests.clear(sighting.failure.test, Claim::bare);
    return std::nullopt;
  }
  sighting.claim = gist == Gist::failing ? Claim::listed : unmarked;
  findings.says_failed = findings.says_failed || gist == Gist::flaky;
  sighting.claim = gist == Gist::flaky ? Claim::mentioned : sighting.claim;
  return findings.tests.note(std::move(sighting));
}

bool read_record(const std::vector<RecordField>& fields, Gist around, const Evidence& line, ReportFindings& findings) {
  const std::vector<TestId> tests = tests_in_record(fields);
  Gist status = status_of_record(fields);
  if (status == Gist::neutral && !tests.empty() && !tests.front().name.empty()) {
    status = status_by_counts(fields);
  }
  if (status != Gist::passing) {
    findings.date.offer(date_in(value_with_role(fields, Role::date)), Directness::printed);
  }
  const bool has_hash =
      read_hashes_in_record(fields, tests.empty() || status == Gist::failing ? status : Gist::neutral, findings);
  if (tests.empty()) {
    if (status == Gist::failing) {
      findings.add_failed_job(fields.front().value + " " + std::string(value_with_role(fields, Role::name)),
                              Directness::printed);
    }
    return has_hash;
  }
  findings.says_passed = findings.says_passed || status == Gist::passing;
  FailedTest details = details_of(value_with_role(fields, Role::error), value_with_role(fields, Role::traceback));
  for (const RecordField& field : fields) {
    if (details.error.empty() && field.label.role != Role::name && says("exception", field.value)) {
      details.error = field.value;
    }
  }
  const Claim tally = around == Gist::failing ? Claim::mentioned : Claim::hint;
  for (const TestId& test : tests) {
    details.test = test;
    // A row for a whole file with no status of its own is most often a count.
    const bool is_tally = test.name.empty() && status == Gist::neutral && details.error.empty();
    const Gist gist = status == Gist::neutral && !is_tally ? around : status;
    note_by_gist({.failure = details, .line = line}, gist, is_tally ? tally : Claim::bare, findings);
  }
  return true;
}

}  // namespace nightfix
