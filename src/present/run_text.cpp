#include <fmt/format.h>

#include "present/overview.hpp"
#include "present/run.hpp"
#include "present/table.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kTestsShownForTopic = 8;
constexpr double kLeastSecondsShown = 0.05;

Tone tone_of(Standing standing) {
  return std::array{Tone::good, Tone::warning, Tone::bad, Tone::plain}.at(static_cast<std::size_t>(standing));
}

std::string outcome_table(const std::vector<Topic>& topics) {
  Table table({"OUTCOME", "TEST", "CATEGORY", "COMMIT"});
  for (const Topic& topic : topics) {
    const Cell outcome(outcome_name(topic.outcome), tone_of(topic.standing()));
    const std::size_t shown = std::min(topic.failures.size(), kTestsShownForTopic);
    for (std::size_t index = 0; index < shown; ++index) {
      const FailureRecord& failure = *topic.failures[index];
      table.add({outcome, failure.reported.test.text(), failure.cause ? name_of(topic.cause.category) : "",
                 short_hash(topic.cause.commit)});
    }
    if (shown < topic.failures.size()) {
      table.add({outcome, {fmt::format("and {} more like these", topic.failures.size() - shown), Tone::dim}});
    }
  }
  return table.text();
}

std::string commit_table(const RunRecord& run) {
  Table table;
  for (const CauseRecord& cause : run.causes) {
    if (!cause.commit.empty()) {
      table.add({{short_hash(cause.commit), Tone::dim},
                 first_line(cause.message) + (cause.is_nested ? " (in " + run.nested_name + ")" : "")});
    }
  }
  const std::string text = table.text();
  return text.empty() ? "" : "\n" + paint("Commits on " + run.branch, Tone::strong) + "\n" + text;
}

std::string open_topic_text(const Topic& topic) {
  const CauseRecord& cause = topic.cause;
  Table table;
  const auto add = [&](const char* label, const std::string& value) {
    if (!trim(value).empty()) {
      table.add({{fmt::format("  {}", label), Tone::dim}, value});
    }
  };
  add("note", topic.failures.front()->note);
  add("guilty", short_hash(cause.culprit) + " " + cause.culprit_subject);
  add("next", cause.next_action);
  add("patch", cause.patch_file);
  add("brief", cause.brief_file);
  const std::string title =
      fmt::format("{} ({})", shorten(first_line(cause.title), 200), counted(topic.failures.size(), "failure"));
  // Unwrapped, so that a path or a command can be copied.
  return "\n" + paint(title, Tone::strong) + "\n" + table.text(0);
}

std::string time_line(const RunRecord& run) {
  Strings parts;
  for (const auto& [seconds, activity] : time_spent(run)) {
    if (seconds >= kLeastSecondsShown) {
      parts.push_back(activity + " " + duration_text(seconds));
    }
  }
  return parts.empty() ? "" : paint("Time: " + join(parts, ", "), Tone::dim) + "\n";
}

}  // namespace

std::string run_text(const RunRecord& run) {
  const std::vector<Topic> topics = topics_of(run);
  std::string text = outcome_table(topics) + commit_table(run);
  for (const Topic& topic : topics) {
    text += topic.outcome && topic.standing() == Standing::open ? open_topic_text(topic) : "";
  }
  text += text.empty() ? "" : "\n";
  for (const std::string& warning : run.warnings) {
    text += paint("warning: " + warning, Tone::warning) + "\n";
  }
  text += time_line(run);
  text += paint(fmt::format("{} ({})", headline(run), counted(static_cast<std::size_t>(run.builds), "build")),
                is_settled(run) ? Tone::good : Tone::strong);
  const std::string notice = state_notice(run);
  return text + "\n" + (notice.empty() ? "" : paint(notice, Tone::warning) + "\n");
}

}  // namespace nightfix
