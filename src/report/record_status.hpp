#pragma once

#include <vector>

#include "report/result_record.hpp"

namespace nightfix {

/// What a row's status columns say, or else its other cells. With a status for each platform, one failure is a failure.
Gist status_of_record(const std::vector<RecordField>& fields);
/// What the numbers under "Passed" and "Failed" say.
Gist status_by_counts(const std::vector<RecordField>& fields);

}  // namespace nightfix
