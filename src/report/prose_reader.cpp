#include "report/prose_reader.hpp"

#include <glib.h>

#include <memory>

#include "report/failure_details.hpp"
#include "report/result_record.hpp"

namespace nightfix {
namespace {

bool names_a_test(std::string_view text) {
  const auto tests = find_tests(text);
  return std::any_of(tests.begin(), tests.end(), [](const FoundTest& found) { return !found.test.name.empty(); });
}

}  // namespace

bool read_test_command(std::string_view text, Claim claim, ReportFindings& findings) {
  std::string_view arguments = text;
  if (!report_words("test_command").consume(arguments)) {
    return false;
  }
  if (says("excludes_tests", arguments)) {
    return true;
  }
  const auto variables = variables_of_command(text);
  for (const FoundTest& found : find_tests(arguments)) {
    findings.tests.note({.failure = {.test = found.test, .variables = variables},
                         .claim = found.test.name.empty() ? std::min(claim, Claim::mentioned) : claim,
                         .file_is_guess = true});
  }
  return true;
}

void read_links(std::string_view text, ReportFindings& findings) {
  static const TextPattern kEncoded(R"(https?://\S*?[?/]([^\s/?]*%3A%3A\S*))");
  if (const auto link = contains(text, "%3A") ? kEncoded.find(text) : std::nullopt) {
    const std::unique_ptr<char, decltype(&g_free)> query(
        g_uri_unescape_string(std::string((*link)[1]).c_str(), nullptr), g_free);
    for (const FoundTest& found : find_tests(query ? query.get() : "")) {
      findings.tests.note({.failure = {.test = found.test}});
    }
  }
}

void remove_struck(ReportLine& line, bool& inside, ReportFindings& findings) {
  inside = inside && !line.text.empty();  // Markdown's strokes end with their paragraph.
  if (!inside && line.text.find_first_of("~<") == std::string::npos) {
    return;
  }
  // Compilers and Python underline with longer runs of tildes, or with carets beside them.
  static const TextPattern kUnderline(R"(~~~|\^~|~\^|^[\s|~]*$)");
  static const TextPattern kSingle(R"(^([\s*\-]*)~([^~/].*[^~])~$)");
  static const TextPattern kMark(R"(~~|</?(?:del|s|strike)>)");
  if (kUnderline.found_in(line.text)) {
    return;
  }
  const std::string marked = kSingle.replaced(line.text, R"(\1~~\2~~)");
  std::string kept;
  std::string struck;
  std::string_view rest = marked;
  for (std::string_view before = rest; const auto mark = kMark.consume(rest); before = rest) {
    (inside ? struck : kept).append(before.data(), (*mark)[0].data()).push_back(' ');
    inside = (*mark)[0] == "~~" ? !inside : !(*mark)[0].starts_with("</");
  }
  if (inside && struck.empty() && !trim(kept).empty() && !test_at_start(rest) && !case_line_test(rest)) {
    inside = false;  // A stray mark in the middle of a line.
    return;
  }
  (inside ? struck : kept).append(rest);
  if (struck.empty()) {
    return;
  }
  // In a table only the name may be struck, and the file and class beside it go with it.
  const bool takes_line = names_a_test(without_markup(struck)) && !names_a_test(without_markup(kept));
  const std::string withdrawn = without_markup(takes_line ? kMark.replaced(marked, "") : struck);
  for (const FoundTest& found : find_tests(trim(report_words("bullet").replaced(withdrawn, "")))) {
    findings.tests.clear(found.test, Claim::listed);
    findings.has_withdrawn = true;
  }
  line.text = takes_line ? "-" : kept;
}

}  // namespace nightfix
