#include "report/record_status.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLongestStatus = 32;

Gist worse_of(Gist left, Gist right) { return left == Gist::failing || right == Gist::neutral ? left : right; }

bool is_current(const RecordField& field) { return !field.label.is_earlier && !field.value.empty(); }

/// An exception, or words in a platform's column that are no status, such as "wrong result".
bool tells_of_trouble(const RecordField& field) {
  return is_current(field) && (says("exception", field.value) ||
                               (says("column_of_platform", field.label.text) &&
                                status_at_start(field.value) == Gist::neutral && !says("empty_cell", field.value)));
}

bool expects_failure(const RecordField& field) {
  return is_current(field) && says("status_expected_to_fail", field.value) &&
         !says("column_of_platform", field.label.text);
}

}  // namespace

Gist status_of_record(const std::vector<RecordField>& fields) {
  Gist gist = Gist::neutral;
  for (const RecordField& field : fields) {
    if (field.label.role == FieldLabel::Role::status && is_current(field)) {
      const Gist own = status_at_start(field.value);
      gist = worse_of(gist, own == Gist::neutral ? gist_of(field.value) : own);
    }
  }
  if (gist != Gist::neutral) {
    return gist;
  }
  for (const RecordField& field : fields) {
    if (field.label.role == FieldLabel::Role::other && is_current(field) && field.value.size() <= kLongestStatus &&
        status_at_start(field.value) != Gist::neutral) {
      gist = worse_of(gist, gist_of_remark(field.value, Gist::failing));
    }
  }
  const bool is_in_doubt = gist == Gist::passing && std::any_of(fields.begin(), fields.end(), tells_of_trouble) &&
                           std::none_of(fields.begin(), fields.end(), expects_failure);
  return is_in_doubt ? Gist::neutral : gist;
}

Gist status_by_counts(const std::vector<RecordField>& fields) {
  bool counts_failures = false;
  bool has_pass = false;
  for (const RecordField& field : fields) {
    if (!is_current(field) || field.value.find_first_not_of("0123456789.") != std::string::npos) {
      continue;
    }
    const bool is_positive = field.value.find_first_not_of("0.") != std::string::npos;
    const bool is_of_failures = says("column_of_failure_count", field.label.text);
    if (is_of_failures && is_positive) {
      return Gist::failing;
    }
    counts_failures = counts_failures || is_of_failures;
    has_pass = has_pass || (is_positive && says("status_passed_alone", field.label.text));
  }
  return counts_failures && has_pass ? Gist::passing : Gist::neutral;
}

}  // namespace nightfix
