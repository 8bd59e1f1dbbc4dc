#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/report_findings.hpp"
#include "report/vocabulary.hpp"

namespace nightfix {

/// A column's header or a key.
struct FieldLabel {
  enum class Role { other, status, traceback, error, class_name, file, name, date };

  std::string text;
  Role role = Role::other;
  bool is_earlier = false;  ///< About a baseline rather than this run.

  static FieldLabel of(std::string_view text);
  bool is_part_of_test() const { return role == Role::class_name || role == Role::file || role == Role::name; }
};

struct RecordField {
  FieldLabel label;
  std::string value;
};

/// What the value of a field with that label says of a test.
std::vector<TestId> tests_in_field(const RecordField& field);

/// Notes a test as the words around it say. With no such words it has the claim `unmarked`.
std::optional<TestLedger::Index> note_by_gist(Sighting sighting, Gist gist, Claim unmarked, ReportFindings& findings);

/// Reads a table's row or a JSON object, whatever the order of its fields. `around` is the gist of its heading.
/// False if it holds neither a test nor a hash.
bool read_record(const std::vector<RecordField>& fields, Gist around, const Evidence& line, ReportFindings& findings);

}  // namespace nightfix
