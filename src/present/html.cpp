#include <fmt/format.h>

#include "checkout/git.hpp"
#include "present/charts.hpp"
#include "present/markup.hpp"
#include "present/summaries.hpp"
#include "util/embedded.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kTestsBeforeFold = 8;
constexpr std::size_t kSuspectsShown = 3;

std::string element(const char* name, std::string_view text) {
  return text.empty() ? "" : fmt::format("<{0}>{1}</{0}>", name, markup_text(text));
}

std::string commit_html(const std::string& commit, const std::string& subject) {
  return commit.empty() ? ""
                        : fmt::format(R"(<code title="{}">{}</code> {})", markup_text(commit),
                                      markup_text(short_hash(commit)), markup_text(subject));
}

/// Running text in which `this` is code.
std::string prose_html(std::string_view text) {
  const Strings parts = split(text, '`');
  std::string html;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    html += index % 2 == 1 ? element("code", parts[index]) : markup_text(parts[index]);
  }
  return std::ranges::count(text, '`') % 2 == 0 ? html : markup_text(text);
}

std::string list_html(const Strings& items) {
  std::string html;
  for (const std::string& item : items) {
    html += "<li>" + prose_html(shorten(item, kLongestError)) + "</li>";
  }
  return html.empty() ? "" : "<ul>" + html + "</ul>";
}

std::string diff_html(const std::string& diff) {
  constexpr std::size_t kLongestDiffInPage = 100'000;
  std::string html;
  for (const std::string& line : lines_of(shorten(diff, kLongestDiffInPage))) {
    const char* tag = "span";
    if (line.starts_with("diff ") || line.starts_with("+++ ") || line.starts_with("--- ") || line.starts_with("@@")) {
      tag = "small";
    } else if (line.starts_with('+') || line.starts_with('-')) {
      tag = line.starts_with('+') ? "ins" : "del";
    }
    html += line.starts_with("index ") ? "" : element(tag, line + "\n");
  }
  return html.empty() ? "" : R"(<pre class="diff">)" + html + "</pre>";
}

std::string verdict_html(std::optional<Verdict> verdict) {
  const char* colour = verdict == Verdict::passed ? "fixed" : "settled";
  return fmt::format(R"(<b class="{}">{}</b>)", verdict && is_failure(*verdict) ? "open" : colour,
                     verdict_name(verdict));
}

std::string tests_html(const Topic& topic) {
  std::string html;
  for (std::size_t index = 0; index < topic.failures.size(); ++index) {
    const FailureRecord& failure = *topic.failures[index];
    if (index == kTestsBeforeFold) {
      html += fmt::format(R"(<details class="more"><summary>{} more</summary>)", topic.failures.size() - index);
    }
    html += fmt::format(R"(<div class="test"><code>{}</code><span>{}{}{}</span>{}</div>)",
                        replace_all(markup_text(failure.reported.test.text()), "::", "::<wbr>"),
                        verdict_html(failure.before), failure.after ? " → " + verdict_html(failure.after) : "",
                        nights_chart(failure), element("small", shorten(failure.note, kLongestError)));
  }
  return html + (topic.failures.size() > kTestsBeforeFold ? "</details>" : "");
}

std::string suspects_html(const CauseRecord& cause) {
  std::string html;
  for (std::size_t index = 0; index < std::min(cause.suspects.size(), kSuspectsShown); ++index) {
    const Suspect& suspect = cause.suspects[index];
    html += fmt::format("<p>{}<br><small>{}</small></p>", commit_html(suspect.commit, suspect.subject),
                        prose_html(join(suspect.reasons, "; ")));
  }
  return html;
}

std::string fact_html(const char* label, const std::string& html) {
  return html.empty() ? "" : fmt::format("<dt>{}</dt><dd>{}</dd>", label, html);
}

std::string topic_facts(const RunRecord& run, const Topic& topic) {
  const CauseRecord& cause = topic.cause;
  return fact_html("Next", prose_html(cause.next_action)) + fact_html("Brief", element("code", cause.brief_file)) +
         fact_html("Patch", element("code", cause.patch_file)) +
         fact_html("Error", element("pre", shorten(trim(error_of(*topic.failures.front())), kLongestError))) +
         fact_html("Evidence", list_html(cause.reasons)) +
         fact_html("Guilty commit", commit_html(cause.culprit, cause.culprit_subject)) +
         fact_html("Suspects, not proved", cause.culprit.empty() && cause.commit.empty() ? suspects_html(cause) : "") +
         fact_html("Search", search_chart(run, topic)) + fact_html("Tried", list_html(cause.tried)) +
         fact_html("Diff", diff_html(cause.diff)) + fact_html("Message", element("pre", trim(cause.message)));
}

std::string topic_html(const RunRecord& run, const Topic& topic) {
  const CauseRecord& cause = topic.cause;
  const TestId& first = topic.failures.front()->reported.test;
  const std::string others = topic.failures.size() > 1 ? fmt::format(" and {} more", topic.failures.size() - 1) : "";
  const std::string title = cause.commit.empty() ? cause.title : first_line(cause.message);
  return fmt::format(
      R"(<details class="topic"><summary><h3>{}</h3><p><b>{}</b> <span>{}</span> <span>{}</span> {} {}</p></summary>)"
      "{}<dl>{}</dl></details>\n",
      markup_text(shorten(title, 200)), outcome_name(topic.outcome), name_of(cause.category),
      markup_text(first.name.empty() ? first.text() : first.name) + others, commit_html(cause.commit, ""),
      cause.is_nested ? "<span>in " + markup_text(run.nested_name) + "</span>" : "", tests_html(topic),
      topic_facts(run, topic));
}

std::string header_html(const RunRecord& run) {
  const bool is_link = run.run_url.starts_with("https://");
  std::string facts =
      fact_html("Commit", commit_html(run.commit, "")) +
      fact_html("Rebased onto", commit_html(run.base == run.commit ? "" : run.base, "")) +
      fact_html("Branch", element("code", run.branch)) + fact_html("Builds", std::to_string(run.builds)) +
      fact_html("CI", is_link ? fmt::format(R"(<a href="{}">the run</a>)", markup_text(run.run_url)) : "");
  Strings notices = run.warnings;
  notices.insert(notices.begin(), state_notice(run));
  std::string html = fmt::format(R"(<h1>Night of {}</h1><p class="lead">{}.</p><dl class="facts">{}</dl>)",
                                 markup_text(run.date), headline(run), facts);
  for (const std::string& notice : notices) {
    html += notice.empty() ? "" : R"(<p class="notice skipped">)" + prose_html(notice) + "</p>";
  }
  html += "<nav>";
  for (const Standing standing : kStandings) {
    const std::size_t count = count_of(run, standing);
    html += fmt::format(R"(<a href="#{0}" class="{0}{1}"><b>{2}</b> {3}</a>)", name_of(standing),
                        count == 0 ? " none" : "", count, heading_of(standing));
  }
  return html + "</nav>";
}

}  // namespace

std::string run_html(const RunRecord& run) {
  std::map<Standing, std::string> cards;
  for (const Topic& topic : topics_of(run)) {
    cards[topic.standing()] += topic_html(run, topic);
  }
  std::string sections;
  for (const auto& [standing, html] : cards) {
    sections += fmt::format(R"(<section id="{0}" class="{0}"><h2>{1}</h2>{2}</section>)", name_of(standing),
                            heading_of(standing), html);
  }
  return fmt::format(fmt::runtime(embedded("page/report.html")), fmt::arg("date", markup_text(run.date)),
                     fmt::arg("style", embedded("page/style.css")), fmt::arg("script", embedded("page/filter.js")),
                     fmt::arg("header", header_html(run)), fmt::arg("sections", sections),
                     fmt::arg("time", time_chart(run)));
}

}  // namespace nightfix
