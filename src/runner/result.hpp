#pragma once

#include <string>

#include "report/test_id.hpp"
#include "util/names.hpp"

namespace nightfix {

enum class Verdict { passed, failed, skipped, xfailed, unexpected_success, crashed, timed_out, not_found };
constexpr auto names_of(Verdict /*unused*/) {
  return std::array{"passed",  "failed",    "skipped",  "xfailed", "unexpected-success",
                    "crashed", "timed-out", "not-found"};
}

constexpr bool is_failure(Verdict verdict) {
  return verdict == Verdict::failed || verdict == Verdict::unexpected_success || verdict == Verdict::crashed ||
         verdict == Verdict::timed_out;
}

struct TestResult {
  TestId test;
  Verdict verdict = Verdict::not_found;
  std::string error{};  ///< The exception's type and whole message, or the reason for a skip.
  std::string traceback{};
  /// Why the run proves nothing, such as a lost device or a torch from another checkout.
  /// A result with a doubt never has the verdict `passed`.
  std::string doubt{};
  double seconds = 0;
  std::string log{};          ///< The path of its output, where that was kept.
  bool broke_device = false;  ///< Its process could not use the device afterwards.

  bool passed() const { return verdict == Verdict::passed; }
  bool failed() const { return is_failure(verdict) && doubt.empty(); }
};

}  // namespace nightfix
