#include "present/charts.hpp"

#include <fmt/format.h>

#include "checkout/git.hpp"
#include "present/markup.hpp"
#include "present/overview.hpp"

namespace nightfix {
namespace {

struct SearchStep {
  const ProbeRecord* probe;
  std::size_t number;
  const char* finding;
  const char* colour;
};

/// The probes of one repository that say something of the test, oldest commit first.
std::vector<SearchStep> search_steps(const RunRecord& run, const std::string& test, bool is_nested) {
  std::vector<SearchStep> steps;
  for (std::size_t index = 0; index < run.probes.size(); ++index) {
    const ProbeRecord& probe = run.probes[index];
    if (probe.is_nested != is_nested) {
      continue;
    }
    if (!probe.built) {
      steps.push_back({&probe, index + 1, "does not build", "settled"});
    } else if (has(probe.failed, test)) {
      steps.push_back({&probe, index + 1, "fails", "open"});
    } else if (has(probe.passed, test)) {
      steps.push_back({&probe, index + 1, "passes", "fixed"});
    }
  }
  std::ranges::stable_sort(steps, std::greater(), [](const SearchStep& step) { return step.probe->age; });
  return steps;
}

std::string search_figure(const std::vector<SearchStep>& steps, const std::string& culprit, const std::string& place) {
  if (std::ranges::none_of(steps, [](const SearchStep& step) { return step.probe->built; })) {
    return "";
  }
  std::string line;
  std::string list;
  std::size_t previous_age = steps.front().probe->age;
  for (const SearchStep& step : steps) {
    const ProbeRecord& probe = *step.probe;
    const bool is_guilty = probe.commit == culprit;
    const std::string dot =
        fmt::format(R"(<b class="dot {}{}">{}</b>)", step.colour, is_guilty ? " guilty" : "", step.number);
    line += line.empty() ? dot : fmt::format(R"(<i style="flex-grow:{}"></i>{})", previous_age - probe.age, dot);
    list += fmt::format("<li>{}<span><code>{}</code> {}{} <small>{}</small></span></li>", dot,
                        markup_text(short_hash(probe.commit)), step.finding, is_guilty ? ", <b>guilty</b>" : "",
                        markup_text(probe.subject));
    previous_age = probe.age;
  }
  return fmt::format(
      R"(<figure class="search"><div>{}<i style="flex-grow:{}"></i></div><figcaption><span>{} back{}</span>)"
      "<span>the failing commit</span></figcaption><ul>{}</ul></figure>",
      line, previous_age, counted(steps.front().probe->age, "commit"), markup_text(place), list);
}

}  // namespace

std::string search_chart(const RunRecord& run, const Topic& topic) {
  const std::string test = topic.failures.front()->reported.test.text();
  return search_figure(search_steps(run, test, false), topic.cause.culprit, "") +
         search_figure(search_steps(run, test, true), topic.cause.culprit, " in " + run.nested_name);
}

std::string nights_chart(const FailureRecord& failure) {
  if (failure.nights.empty()) {
    return "";
  }
  std::string squares;
  for (const EarlierNight& night : failure.nights) {
    squares += night.outcome ? fmt::format(R"(<i class="open" title="{}: failed, then {}"></i>)",
                                           markup_text(night.date), name_of(*night.outcome))
                             : fmt::format(R"(<i title="{}: not in the report"></i>)", markup_text(night.date));
  }
  const auto failed =
      std::ranges::count_if(failure.nights, [](const auto& night) { return night.outcome.has_value(); });
  return fmt::format(
      R"(<span class="nights" role="img" aria-label="Failed on {} of {}">{}<i class="open" title="this night"></i></span>)",
      failed, counted(failure.nights.size(), "earlier night"), squares);
}

std::string time_chart(const RunRecord& run) {
  const auto longest_first = time_spent(run);
  std::string bars;
  for (const auto& [seconds, activity] : longest_first) {
    bars += fmt::format(R"(<span>{}</span><i style="width:{:.1f}%"></i><span>{}</span>)", markup_text(activity),
                        100 * seconds / longest_first.begin()->first, duration_text(seconds));
  }
  return bars.empty() ? "" : R"(<h2>Where the time went</h2><div class="time">)" + bars + "</div>";
}

}  // namespace nightfix
