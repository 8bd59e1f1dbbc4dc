#include "verify/regressions.hpp"

#include <map>

namespace nightfix {
namespace {

bool is_load_failure(const TestResult& result) { return result.test.name.empty() && !result.passed(); }

bool got_worse(const TestResult& before, const TestResult& after, bool may_be_skipped) {
  if (after.passed() || (after.verdict == before.verdict && after.doubt == before.doubt)) {
    return false;
  }
  if (!before.failed()) {
    return before.passed() || after.verdict != Verdict::xfailed;
  }
  // A failure may change its error, but must not be hidden, or become a crash or a hang.
  return after.verdict != Verdict::failed && !(after.verdict == Verdict::skipped && may_be_skipped);
}

}  // namespace

std::vector<TestResult> regressions(const std::vector<TestResult>& before, const std::vector<TestResult>& after,
                                    const std::set<TestId>& skipped_on_purpose) {
  std::map<TestId, const TestResult*> unmatched;
  std::set<std::string> did_not_load;
  for (const TestResult& result : before) {
    if (is_load_failure(result)) {
      did_not_load.insert(result.test.file);
    } else {
      unmatched[result.test] = &result;
    }
  }
  std::vector<TestResult> worse;
  for (const TestResult& result : after) {
    const auto earlier = unmatched.extract(result.test);
    if (earlier ? got_worse(*earlier.mapped(), result, skipped_on_purpose.contains(result.test))
                : is_failure(result.verdict) && !did_not_load.contains(result.test.file)) {
      worse.push_back(result);
    }
  }
  for (const auto& [test, result] : unmatched) {
    worse.push_back({.test = test, .verdict = Verdict::not_found});
  }
  return worse;
}

}  // namespace nightfix
