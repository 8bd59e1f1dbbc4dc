#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "util/process.hpp"
#include "util/secrets.hpp"

namespace nightfix {

RC_GTEST_PROP(Text, SplitUndoesJoin, ()) {
  const auto pieces =
      *rc::gen::container<Strings>(rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::inRange('a', 'z'))));
  RC_ASSERT(split(join(pieces, ","), ',') == pieces);
}

TEST(Text, ShortenKeepsCharactersWhole) { EXPECT_EQ(shorten("aéééé", 7), "aé..."); }

TEST(Text, ShellWordsSurviveAShell) {
  const std::string word = "it's $(false) `x` \"y\" *";
  EXPECT_EQ(run({.argv = {"sh", "-c", shell_words({"printf", "%s", word})}}).out, word);
}

TEST(Process, LargeInputAndOutputDoNotBlockEachOther) {
  const std::string text(3'000'000, 'x');
  EXPECT_EQ(run({.argv = {"cat"}, .input = text}).out, text);
}

TEST(Process, ATimeoutEndsDescendantsInOtherGroups) {
  const Finished finished = run({.argv = {"bash", "-c", "set -m; sleep 60 & echo $!; wait"}, .timeout_seconds = 1});
  EXPECT_TRUE(finished.timed_out);
  const std::string state = read_file_if_present("/proc/" + first_line(finished.out) + "/stat").value_or(") Z");
  EXPECT_TRUE(contains(state, ") Z")) << state;
}

TEST(Secrets, TokensAndUrlPasswordsAreBlanked) {
  remember_secrets(
      {{"MY_TOKEN", "abcdef123456"}, {"https_proxy", "http://me:hunter2hunter2@proxy"}, {"USE_XPU", "11111111"}});
  EXPECT_EQ(without_secrets("abcdef123456 hunter2hunter2 11111111"), "*** *** 11111111");
}

}  // namespace nightfix
