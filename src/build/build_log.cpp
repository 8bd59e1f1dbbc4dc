#include "build/build_log.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <fstream>

#include "util/error.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kLastLinesKept = 3;
/// Fewer steps than this give a wild estimate.
constexpr long kStepsBeforeEstimate = 10;

fs::path new_log_path(const Checkout& checkout, const std::string& activity) {
  const std::string stem = (checkout.scratch_dir() / "logs" / (activity + now_text("-%Y%m%d-%H%M%S"))).string();
  fs::path path = stem + ".log";
  for (int number = 2; fs::exists(path); ++number) {
    path = fmt::format("{}-{}.log", stem, number);
  }
  return path;
}

}  // namespace

BuildLog::BuildLog(const Checkout& checkout, std::string activity, const Command& command)
    : checkout_(checkout), activity_(std::move(activity)), path_(new_log_path(checkout, activity_)), file_(path_) {
  Strings words;
  for (const auto& [name, value] : command.environment.value_or(Environment())) {
    if (matches_any(name, checkout.settings.build_switches)) {
      words.push_back(name + "=" + value);
    }
  }
  words.insert(words.end(), command.argv.begin(), command.argv.end());
  file_.write(without_secrets(fmt::format("$ {}\n", shell_words(words))));
}

void BuildLog::add(std::string_view line) {
  const std::string safe = without_secrets(line);
  file_.write(safe + "\n");
  show_progress(safe);
  if (!trim(safe).empty()) {
    last_lines_.push_back(shorten(trim(safe), 300));
  }
  if (last_lines_.size() > kLastLinesKept) {
    last_lines_.pop_front();
  }
}

void BuildLog::show_progress(std::string_view line) {
  static const RE2 kNinjaStep(R"(^\s*\[(\d+)/(\d+)\])");
  long step = 0;
  long steps = 0;
  if (!RE2::PartialMatch(line, kNinjaStep, &step, &steps)) {
    if (last_step_ == 0) {
      show_status(fmt::format("{}: {}", activity_, duration_text(seconds())));
    }
    return;
  }
  if (last_step_ == 0 || step < last_step_) {
    first_step_at_ = seconds();
  }
  last_step_ = step;
  const double left =
      (seconds() - first_step_at_) / static_cast<double>(std::max(step, 1L)) * static_cast<double>(steps - step);
  show_status(fmt::format("{}: step {} of {}, {}{}", activity_, step, steps, duration_text(seconds()),
                          step < kStepsBeforeEstimate ? "" : fmt::format(", about {} left", duration_text(left))));
}

std::string BuildLog::first_error() const {
  std::vector<Evidence> evidence;
  try {
    evidence = read_reports({path_.string()}, checkout_.settings.report_patterns).evidence;
  } catch (const Error&) {
    // No rule knows this failure.
  }
  return evidence.empty() ? join({last_lines_.begin(), last_lines_.end()}, "\n") : evidence.front().text;
}

bool blames_build_state(const Settings& settings, const fs::path& log) {
  static const RE2 kSourceError(R"(:\d+(:\d+)?: (fatal )?error)");
  bool is_blamed = false;
  std::ifstream file(log);
  for (std::string line; std::getline(file, line);) {
    if (std::ranges::any_of(settings.build_stale_signs,
                            [&](const std::string& sign) { return contains(line, sign); })) {
      is_blamed = true;
    } else if (RE2::PartialMatch(line, kSourceError)) {
      return false;
    }
  }
  return is_blamed;
}

}  // namespace nightfix
