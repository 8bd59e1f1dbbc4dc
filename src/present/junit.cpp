#include <fmt/format.h>

#include "present/markup.hpp"
#include "present/overview.hpp"
#include "present/summaries.hpp"

namespace nightfix {
namespace {

/// The element that says why a test case did not pass. Only a test that was seen to pass has none.
std::string junit_element(std::optional<Outcome> outcome) {
  if (!outcome || outcome == Outcome::cannot_verify) {
    return "error";
  }
  if (outcome == Outcome::skipped) {
    return "skipped";
  }
  return is_settled(*outcome) ? "" : "failure";
}

std::string junit_case(const Topic& topic, const FailureRecord& failure) {
  const TestId& test = failure.reported.test;
  std::string module = replace_all(test.file.substr(0, test.file.rfind(".py")), "/", ".");
  module += module.empty() || test.class_name.empty() ? "" : ".";
  std::string text = fmt::format("  <testcase classname=\"{}\" name=\"{}\" file=\"{}\">\n   <properties>",
                                 markup_text(module + test.class_name),
                                 markup_text(test.name.empty() ? test.text() : test.name), markup_text(test.file));
  for (const auto& [name, value] : {std::pair{"outcome", outcome_name(topic.outcome)},
                                    {"category", name_of(topic.cause.category)},
                                    {"culprit", topic.cause.culprit},
                                    {"commit", topic.cause.commit}}) {
    text += value.empty() ? "" : fmt::format(R"(<property name="{}" value="{}"/>)", name, markup_text(value));
  }
  text += "</properties>\n";
  if (const std::string element = junit_element(topic.outcome); !element.empty()) {
    const std::string& message = error_of(failure).empty() ? failure.note : error_of(failure);
    text += fmt::format("   <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", element, outcome_name(topic.outcome),
                        markup_text(shorten(first_line(message), kLongestError)),
                        markup_text(shorten(message, kLongestError)));
  }
  return text + "  </testcase>\n";
}

}  // namespace

std::string run_junit(const RunRecord& run) {
  std::string cases;
  std::map<std::string, std::size_t> counts;
  for (const Topic& topic : topics_of(run)) {
    counts[junit_element(topic.outcome)] += topic.failures.size();
    for (const FailureRecord* failure : topic.failures) {
      cases += junit_case(topic, *failure);
    }
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      " <testsuite name=\"nightfix {}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}"
      " </testsuite>\n</testsuites>\n",
      markup_text(run.date), run.failures.size(), counts["failure"], counts["error"], counts["skipped"], cases);
}

}  // namespace nightfix
