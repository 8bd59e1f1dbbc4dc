#include "util/markdown.hpp"

#include <fmt/format.h>

#include "checkout/git.hpp"
#include "present/overview.hpp"
#include "present/summaries.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kTestsListedForTopic = 25;
constexpr std::size_t kLongestDiff = 8000;
/// GitHub drops a step summary of more than 1 MiB.
constexpr std::size_t kLongestMarkdown = 700'000;

std::string commit_markdown(const std::string& commit, const std::string& subject) {
  return code_span(short_hash(commit)) + " " + markdown_text(subject);
}

std::string tests_markdown(const Topic& topic) {
  std::string text;
  const std::size_t listed = std::min(topic.failures.size(), kTestsListedForTopic);
  for (std::size_t index = 0; index < listed; ++index) {
    const FailureRecord& failure = *topic.failures[index];
    text += fmt::format("- {}: {}", code_span(failure.reported.test.text()), verdict_name(failure.before));
    text += failure.after ? ", then " + name_of(*failure.after) : "";
    text += (failure.note.empty() ? "" : ". " + markdown_text(failure.note)) + "\n";
  }
  return listed < topic.failures.size() ? fmt::format("{}- and {} more\n", text, topic.failures.size() - listed) : text;
}

std::string topic_markdown(const RunRecord& run, const Topic& topic) {
  const CauseRecord& cause = topic.cause;
  std::string text = fmt::format("\n### {}\n\n{}, {}\n\n{}", markdown_text(shorten(cause.title, 200)),
                                 outcome_name(topic.outcome), name_of(cause.category), tests_markdown(topic));
  if (const std::string& error = error_of(*topic.failures.front()); !error.empty()) {
    text += "\n" + code_block(shorten(error, kLongestError));
  }
  const auto add = [&](std::string_view label, const std::string& markdown) {
    text += markdown.empty() ? "" : fmt::format("\n**{}:** {}\n", label, markdown);
  };
  add("Evidence", markdown_text(shorten(join(cause.reasons, " "), kLongestError)));
  add("Guilty commit", cause.culprit.empty() ? "" : commit_markdown(cause.culprit, cause.culprit_subject));
  if (cause.culprit.empty() && !cause.suspects.empty()) {
    add("Likeliest suspect, not proved", commit_markdown(cause.suspects[0].commit, cause.suspects[0].subject));
  }
  add("Tried", markdown_text(shorten(join(cause.tried, "; "), kLongestError)));
  add(cause.is_nested ? "Commit in " + markdown_text(run.nested_name) : "Commit",
      cause.commit.empty() ? "" : commit_markdown(cause.commit, first_line(cause.message)));
  add("Patch, not committed", code_span(cause.patch_file));
  add("Brief", code_span(cause.brief_file));
  add("Next", markdown_text(cause.next_action));
  return cause.diff.empty() ? text : text + "\n" + code_block(shorten(cause.diff, kLongestDiff), "diff");
}

}  // namespace

std::string run_markdown(const RunRecord& run) {
  std::string text = fmt::format("# Night of {}\n\n**{}.**\n\n", markdown_text(run.date), headline(run));
  const auto add = [&](std::string_view label, const std::string& value) {
    text += value.empty() ? "" : fmt::format("- {}: {}\n", label, code_span(value));
  };
  add("Reproduced at", run.commit);
  add("Branch", run.branch);
  add("Branch in " + markdown_text(run.nested_name), run.nested_branch);
  add("CI run", run.run_url);
  text += fmt::format("- Builds: {}\n", run.builds);
  text += state_notice(run).empty() ? "" : "\n> " + state_notice(run) + "\n";
  for (const std::string& warning : run.warnings) {
    text += "\n> " + markdown_text(warning) + "\n";
  }
  std::optional<Standing> section;
  for (const Topic& topic : topics_of(run)) {
    if (text.size() > kLongestMarkdown) {
      return text + "\nThe HTML report has the rest.\n";
    }
    if (std::exchange(section, topic.standing()) != topic.standing()) {
      text += fmt::format("\n## {} ({})\n", heading_of(topic.standing()), count_of(run, topic.standing()));
    }
    text += topic_markdown(run, topic);
  }
  return text;
}

}  // namespace nightfix
