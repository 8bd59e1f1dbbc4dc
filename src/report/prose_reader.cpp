#include "report/prose_reader.hpp"

#include <glib.h>

#include <memory>

#include "report/failure_details.hpp"
#include "report/result_record.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kClauseBytes = 200;

struct Gap {
  std::string_view ends_clause;    ///< Speaks of the tests before it.
  std::string_view starts_clause;  ///< Speaks of the tests after it.
  bool separates = false;
};

Gap split_gap(std::string_view words) {
  std::string_view rest = words;
  const auto first = report_words("clause_end").consume(rest);
  if (!first) {
    const bool introduces = trim(words).ends_with(':');
    return introduces ? Gap{{}, words, true} : Gap{words, {}, false};
  }
  while (report_words("clause_end").consume(rest)) {
  }
  return {words.substr(0, static_cast<std::size_t>((*first)[0].data() - words.data())), rest, true};
}

/// "a and b fail, but c passes": a test takes the words after it, else its neighbour's, else those that lead the
/// clause.
std::vector<Gist> gists_in_sentence(std::string_view text, const std::vector<FoundTest>& tests) {
  std::vector<Gist> gists(tests.size(), Gist::neutral);
  const Gap opening = split_gap(text.substr(0, tests.front().begin));
  Gist lead = gist_of(opening.separates ? opening.starts_clause : opening.ends_clause);
  std::size_t undecided = 0;
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const std::size_t next = index + 1 < tests.size() ? tests[index + 1].begin : text.size();
    const std::string_view words = text.substr(tests[index].end, std::min(next - tests[index].end, kClauseBytes));
    const Gap gap = split_gap(words);
    const Gist own = gist_of(gap.ends_clause);
    if (own != Gist::neutral || gap.separates || index + 1 == tests.size()) {
      // "fails on XPU but passes on CUDA" and its reverse are both failures.
      const bool fails_after_all =
          index + 1 == tests.size() && gist_of(words.substr(0, words.find(". "))) == Gist::failing;
      for (; undecided <= index; ++undecided) {
        const bool follows_own = own != Gist::neutral && (lead == Gist::neutral || undecided == index);
        const Gist said = follows_own ? own : lead;
        gists[undecided] = fails_after_all && said != Gist::flaky ? Gist::failing : said;
      }
    }
    lead = gap.separates ? gist_of(gap.starts_clause) : lead;
  }
  return gists;
}

bool names_a_test(std::string_view text) {
  const auto tests = find_tests(text);
  return std::any_of(tests.begin(), tests.end(), [](const FoundTest& found) { return !found.test.name.empty(); });
}

}  // namespace

void read_sentence(std::string_view text, const std::vector<FoundTest>& tests, const ReportLine& line,
                   ReportFindings& findings) {
  const std::vector<Gist> gists = gists_in_sentence(text, tests);
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const TestId& test = tests[index].test;
    Sighting sighting{
        .failure = {.test = test}, .claim = Claim::mentioned, .line = quoted_line(line.number, line.text)};
    if (gists[index] == Gist::passing && !line.is_title) {
      findings.tests.clear(test, Claim::loose);
      continue;
    }
    // Whoever spells a test in full, and says nothing good of it, wants it looked at.
    const bool is_spelled_out = !test.name.empty() && !(test.file.empty() && test.class_name.empty());
    findings.says_failed = findings.says_failed || gists[index] == Gist::failing || gists[index] == Gist::flaky ||
                           (is_spelled_out && gists[index] == Gist::neutral);
    // A title may be cut short, and often names a family of tests.
    if (gists[index] == Gist::failing && !test.name.empty() && !line.is_title) {
      sighting.claim = Claim::loose;
    }
    if (test.name.empty() && (test.file.empty() || (gists[index] != Gist::failing && !line.is_title))) {
      sighting.claim = Claim::hint;
    }
    findings.tests.note(std::move(sighting));
  }
}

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
