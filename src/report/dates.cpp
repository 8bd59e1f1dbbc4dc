#include "report/dates.hpp"

#include <fmt/format.h>

#include <chrono>

#include "report/vocabulary.hpp"

namespace nightfix {
namespace {

std::string calendar_date(std::size_t year, std::size_t month, std::size_t day) {
  const std::chrono::year_month_day date{std::chrono::year(static_cast<int>(year)),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day))};
  return date.ok() ? fmt::format("{}-{:02}-{:02}", year, month, day) : "";
}

std::size_t month_number(std::string_view name) {
  return std::string_view("jan feb mar apr may jun jul aug sep oct nov dec").find(lower(name)) / 4 + 1;
}

}  // namespace

std::string date_in(std::string_view text) {
  if (!contains(text, "20")) {
    return "";
  }
  static const TextPattern kYearFirst(
      R"((?:^|[^\w.])(20\d\d)(?:[-/](\d\d?)[-/](\d\d?)|\.?(\d\d)\.?(\d\d))(?:$|[^\d]))");
  if (const auto date = kYearFirst.find(text)) {
    const std::size_t month = (*date)[2].empty() ? 4 : 2;
    return calendar_date(number_in((*date)[1]), number_in((*date)[month]), number_in((*date)[month + 1]));
  }
  static const TextPattern kNamedMonth(
      R"((?i)\b(?:(\d\d?)(?:st|nd|rd|th)?[ \-])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))"
      R"([a-z]*\.?(?: +(\d\d?)(?:st|nd|rd|th)?)?,?(?: [\d:]{8}(?: \w+)?)?[ \-](20\d\d)\b)");
  if (const auto date = kNamedMonth.find(text)) {
    return calendar_date(number_in((*date)[4]), month_number((*date)[2]),
                         number_in((*date)[(*date)[1].empty() ? 3 : 1]));
  }
  static const TextPattern kYearLast(R"(\b(\d\d?)[-/.](\d\d?)[-/.](20\d\d)\b)");
  if (const auto date = kYearLast.find(text)) {
    const std::size_t year = number_in((*date)[3]);
    const std::string month_first = calendar_date(year, number_in((*date)[1]), number_in((*date)[2]));
    const std::string day_first = calendar_date(year, number_in((*date)[2]), number_in((*date)[1]));
    return month_first.empty() || day_first.empty() || month_first == day_first ? std::max(month_first, day_first) : "";
  }
  return "";
}

void read_date(const ReportLine& line, ReportFindings& findings) {
  if (findings.date.directness < Directness::printed) {
    findings.date.offer(date_in(line.timestamp), Directness::printed);
  }
  if (!line.timestamp.empty() || findings.date.directness == Directness::header) {
    return;
  }
  const std::string date = date_in(line.text);
  if (date.empty() || says("date_of_something_else", line.text)) {
    return;
  }
  if (says("date_header", line.text)) {
    findings.date.offer(date, Directness::header);
  } else if (line.is_title) {
    findings.date.offer(date, Directness::explicit_);
  } else if (says("date_label", line.text)) {
    findings.date.offer(date, Directness::labelled);
  } else if (says("date_in_sentence", line.text)) {
    findings.date.offer(date, Directness::incidental);
  }
}

}  // namespace nightfix
