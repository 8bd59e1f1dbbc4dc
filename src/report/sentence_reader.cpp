#include "report/sentence_reader.hpp"

#include "report/vocabulary.hpp"

namespace nightfix {
namespace {

constexpr std::size_t kClauseBytes = 200;
constexpr std::size_t kLongestWrappedText = 2000;
constexpr std::size_t kMostCalledFixed = 1000;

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

/// "There are new failures. One is test_a."
bool follows_news_of_failure(std::string_view text, const FoundTest& test) {
  const std::string_view before = text.substr(0, test.begin);
  const Gap opening = split_gap(before);
  return opening.separates && is_surely_a_test(test.test) && gist_of(opening.ends_clause) == Gist::failing &&
         says("introduces_test", before) && !says("aside", before);
}

/// From the test to the end of its sentence.
std::string_view words_after(std::string_view text, const FoundTest& test) {
  const std::string_view rest = text.substr(test.end, kClauseBytes);
  return rest.substr(0, rest.find(". "));
}

void note_spoken_of(const TestId& test, Gist gist, const ReportLine& line, ReportFindings& findings) {
  Sighting sighting{.failure = {.test = test}, .claim = Claim::mentioned, .line = quoted_line(line.number, line.text)};
  // Whoever spells a test in full, and says nothing good of it, wants it looked at.
  const bool is_spelled_out = !test.name.empty() && !(test.file.empty() && test.class_name.empty());
  findings.says_failed =
      findings.says_failed || gist == Gist::failing || gist == Gist::flaky || (is_spelled_out && gist == Gist::neutral);
  // A title may be cut short, and often names a family of tests.
  if (gist == Gist::failing && !test.name.empty() && !line.is_title) {
    sighting.claim = Claim::loose;
  }
  if (test.name.empty() && (test.file.empty() || (gist != Gist::failing && !line.is_title))) {
    sighting.claim = Claim::hint;
  }
  findings.tests.note(std::move(sighting));
}

bool ends_in_test(std::string_view text) { return test_at_start(text.substr(text.rfind(' ') + 1)).has_value(); }

bool breaks_off(std::string_view text) {
  return std::count(text.begin(), text.end(), ' ') >= 2 && text.size() < kLongestWrappedText &&
         (says("ends_in_conjunction", text) || says("ends_in_mid_sentence", text) ||
          (!text.ends_with('.') && !text.ends_with(':') && ends_in_test(text)));
}

/// A list may follow such a line too, so a test has to be part of a sentence to go on with it.
bool goes_on(std::string_view held, std::string_view text) {
  if (case_line_test(text) || says("test_command", text) || says("exception", text)) {
    return false;
  }
  const auto test = test_at_start(text);
  if (!test) {
    return text.front() >= 'a' && text.front() <= 'z';
  }
  const std::string_view remark = trim(text.substr(test->end));
  return says("ends_in_conjunction", held) ||
         (says("ends_in_mid_sentence", held) && (says("sentence_goes_on", remark) || remark.starts_with(". ")));
}

}  // namespace

bool is_surely_a_test(const TestId& test) {
  return !test.name.empty() &&
         (!test.class_name.empty() || !test.file.empty() || says("device_in_test_name", test.name));
}

std::vector<FoundTest> tests_in_words(std::string_view text) {
  std::vector<FoundTest> tests = says("source_code", text) ? std::vector<FoundTest>() : find_tests(text);
  if (!tests.empty() && says("exception_message", text)) {
    std::erase_if(tests,
                  [](const FoundTest& found) { return !found.test.name.empty() && !is_surely_a_test(found.test); });
  }
  return tests;
}

bool is_said_to_pass(std::string_view text, const std::vector<FoundTest>& tests, std::size_t index) {
  return gists_in_sentence(text, tests)[index] == Gist::passing &&
         !says("passes_elsewhere", words_after(text, tests[index]));
}

void SentenceReader::read(std::string_view text, const ReportLine& line) {
  flush();
  if (!in_earlier_mail_ && says("start_of_earlier_mail", text)) {
    in_earlier_mail_ = true;
    withdraw_fixed();
  }
  held_ = ReportLine{.number = line.number, .text = std::string(text), .timestamp = {}, .is_title = line.is_title};
  last_number_ = line.number;
  if (line.is_title || !breaks_off(text) || says("source_code", text) || says("exception", text)) {
    flush();
  }
}

bool SentenceReader::continue_with(std::string_view text, const ReportLine& line) {
  if (!held_ || line.number > last_number_ + 1 || !goes_on(held_->text, text)) {
    return false;
  }
  const ReportLine first = *std::exchange(held_, std::nullopt);
  read(first.text + " " + std::string(text), first);
  last_number_ = line.number;
  return true;
}

void SentenceReader::flush() {
  if (const auto sentence = std::exchange(held_, std::nullopt)) {
    read_whole(*sentence);
  }
}

void SentenceReader::remember_if_fixed(const TestId& test, std::string_view remark) {
  if (!in_earlier_mail_ && called_fixed_.size() < kMostCalledFixed && says("surely_passing", remark) &&
      !says("passes_elsewhere", remark)) {
    called_fixed_.push_back(test);
  }
}

void SentenceReader::withdraw_fixed() {
  for (const TestId& test : std::exchange(called_fixed_, {})) {
    findings_.tests.withdraw_unless_accused(test);
  }
}

void SentenceReader::read_whole(const ReportLine& sentence) {
  const std::string_view text = sentence.text;
  const std::vector<FoundTest> tests = tests_in_words(text);
  if (tests.empty()) {
    return;
  }
  std::vector<Gist> gists = gists_in_sentence(text, tests);
  if (follows_news_of_failure(text, tests.front())) {
    const std::size_t sentence_end = text.find(". ", tests.front().end);
    for (std::size_t index = 0; index < tests.size() && tests[index].begin < sentence_end; ++index) {
      const bool is_next = gists[index] == Gist::neutral && is_surely_a_test(tests[index].test) &&
                           (index == 0 || !says("aside", words_after(text, tests.front())));
      gists[index] = is_next ? Gist::failing : gists[index];
    }
  }
  for (std::size_t index = 0; index < tests.size(); ++index) {
    const TestId& test = tests[index].test;
    if (gists[index] != Gist::passing || sentence.is_title) {
      note_spoken_of(test, gists[index], sentence, findings_);
      continue;
    }
    findings_.tests.clear(test, Claim::loose);
    remember_if_fixed(test, words_after(text, tests[index]));
  }
}

}  // namespace nightfix
