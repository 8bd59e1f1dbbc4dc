#include "runner/task.hpp"

#include "runner/signs.hpp"

namespace nightfix {

std::optional<Task> Worker::second_try(const TestResult& result) const {
  Task again = task;
  const bool blames_fork = is_failure(result.verdict) && shows_sign(result.error, "blames_fork");
  if (has_preloaded && (blames_fork || (result.broke_device && !result.failed()))) {
    again.is_cold = true;
  } else if (had_company && result.failed() && shows_sign(result.error, "blames_company")) {
    again.needs_the_machine = true;
  } else if (has_hidden_devices && !result.passed() && shows_sign(result.error, "wants_more_devices")) {
    again.needs_every_device = true;
  } else {
    return std::nullopt;
  }
  return again;
}

}  // namespace nightfix
