#include <cmark-gfm.h>
#include <expat.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "present/run.hpp"
#include "present/summaries.hpp"
#include "present/table.hpp"
#include "util/markdown.hpp"

namespace nightfix {
namespace {

using testing::HasSubstr;
using testing::Not;

/// One cause whose commit fixed one of its two tests. Every text in it is `text`.
RunRecord half_fixed_run(const std::string& text) {
  RunRecord run;
  run.date = run.branch = run.run_url = text;
  run.warnings = {text};
  const FailedTest reported{{text, text, text}, text};
  run.failures = {{.reported = reported, .outcome = Outcome::fixed, .note = text, .cause = 0, .nights = {{text, {}}}},
                  {.reported = reported, .outcome = Outcome::unfixed, .cause = 0}};
  run.causes = {{.title = text,
                 .reasons = {text},
                 .suspects = {{text, text}},
                 .tried = {text},
                 .next_action = text,
                 .commit = "c0ffee",
                 .message = text,
                 .diff = text,
                 .brief_file = text}};
  run.probes = {{.commit = text, .subject = text, .failed = {reported.test.text()}}};
  run.seconds[text] = 1;
  return run;
}

std::string rendered_markdown(const std::string& markdown) {
  return std::unique_ptr<char, decltype(&free)>(
             cmark_markdown_to_html(markdown.data(), markdown.size(), CMARK_OPT_UNSAFE), free)
      .get();
}

bool is_sound_xml(const std::string& xml) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  return XML_Parse(parser.get(), xml.data(), static_cast<int>(xml.size()), 1) == XML_STATUS_OK;
}

TEST(Table, AlignsByScreenColumnsAndDropsEmptyOnes) {
  Table table({"A", "EMPTY", "B"});
  table.add({"日本", "", "x"});
  table.add({"abcdé\033", "", "y"});
  EXPECT_EQ(table.text(0), "A       B\n日本    x\nabcdé   y\n");
}

TEST(Table, WrapsWordsAndKeepsTheEndOfAnId) {
  Table table;
  table.add({"test/test_ops.py::TestOps::test_add", "one two three four five six"});
  EXPECT_EQ(table.text(32), "...ps::test_add  one two three\n                 four five six\n");
}

TEST(Table, FitsAnyWidth) {
  EXPECT_TRUE(rc::check([] {
    const auto text = rc::gen::container<std::string>(rc::gen::elementOf(std::string("abcdef \n")));
    const auto width = *rc::gen::inRange<std::size_t>(34, 120);
    Table table;
    table.add({*text, *text, *text});
    table.add({*text, *text});
    for (const std::string& line : lines_of(table.text(width))) {
      RC_ASSERT(line.size() <= width);
    }
  }));
}

TEST(Summaries, CreditACommitOnlyToTheTestsThatItFixed) {
  const RunRecord run = half_fixed_run("text");
  EXPECT_EQ(run_json(run)["failures"][0]["commit"], "c0ffee");
  EXPECT_TRUE(run_json(run)["failures"][1]["commit"].is_null());
  for (const std::string& summary : {run_markdown(run), run_html(run)}) {
    EXPECT_THAT(summary, HasSubstr("2 failures: 1 fixed, 1 needs a person"));
    EXPECT_THAT(summary.substr(summary.rfind("Needs a person")), Not(HasSubstr("c0ffee")));
  }
  EXPECT_THAT(run_junit(run), HasSubstr(R"(tests="2" failures="1" errors="0" skipped="0")"));
}

TEST(Summaries, KeepTextAsText) {
  const RunRecord run = half_fixed_run("\"><img src=x> `<img>` ``` <img>\n```\n<img> ![a](b) \033[2J");
  for (const std::string& shown : {run_html(run), rendered_markdown(run_markdown(run)), run_junit(run)}) {
    EXPECT_THAT(shown, Not(HasSubstr("<img")));
    EXPECT_THAT(shown, HasSubstr("&lt;img"));
  }
  EXPECT_THAT(run_text(run), Not(HasSubstr("\033")));
  EXPECT_EQ(markdown_text("Run `nightfix verify`. a_b @someone"), "Run `nightfix verify`. a\\_b `@someone`");
}

TEST(Summaries, AreSoundXmlForAnyBytes) {
  EXPECT_TRUE(is_sound_xml(run_junit(half_fixed_run("\xEF\xBF\xBF]]>"))));
  EXPECT_TRUE(rc::check([](const std::string& bytes) { RC_ASSERT(is_sound_xml(run_junit(half_fixed_run(bytes)))); }));
}

TEST(Summaries, FitAStepSummary) {
  RunRecord run = half_fixed_run(std::string(400, 'x'));
  for (std::size_t index = 1; index < 1000; ++index) {
    run.causes.push_back(run.causes[0]);
    run.failures.push_back(run.failures[1]);
    run.failures.back().cause = index;
  }
  EXPECT_LT(run_markdown(run).size(), 1U << 20U);
}

}  // namespace
}  // namespace nightfix
