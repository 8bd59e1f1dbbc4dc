#include <gmock/gmock.h>

#include "workflow/export.hpp"

namespace nightfix {
namespace {

TEST(IssueDrafts, TakeTheFormThatEachRepositoryReads) {
  const TempDir folder;
  write_file(folder.path() / "third_party/xpu.txt", "");
  Git(folder.path()).output({"init", "-q"});
  Git(folder.path()).output({"init", "-q", "third_party/torch-xpu-ops"});
  RunRecord record;
  record.branch = "fix";
  record.causes = {{.title = "Wrong silu"},
                   {.title = "", .commit = "c0ffee", .tracking_issue = "# Enable test\\_jit\n\nIt needs CUDA.\n"}};
  for (const auto& [test, outcome] : {std::pair{"test/test_nn.py::TestNNXPU::test_silu_xpu", Outcome::unfixed},
                                      {"test/test_nn.py::TestNNXPU::test_elsewhere", Outcome::cannot_verify},
                                      {"third_party/torch-xpu-ops/test/xpu/test_a.py::TestA::test_b", Outcome::unfixed},
                                      {"third_party/torch-xpu-ops/test/xpu/test_c.py", Outcome::needs_review}}) {
    record.failures.push_back({.reported = {TestId::parse(test)}, .outcome = outcome, .cause = 0});
  }

  const std::vector<IssueDraft> drafts = draft_issues(Checkout::open(folder.path()), record);

  ASSERT_EQ(drafts.size(), 3U);
  EXPECT_EQ(drafts[0].title, "Enable test_jit");
  EXPECT_EQ(read_file(drafts[0].body_file), "It needs CUDA.\n");
  EXPECT_EQ(drafts[1].title, "DISABLED test_silu_xpu (__main__.TestNNXPU)");
  EXPECT_THAT(read_file(drafts[1].body_file), testing::StartsWith("Platforms: xpu\n"));
  EXPECT_EQ(drafts[2].repository.filename(), "torch-xpu-ops");
  EXPECT_THAT(read_file(drafts[2].body_file),
              testing::StartsWith("Cases:\nop_ut,third_party.torch-xpu-ops.test.xpu.test_a.TestA,test_b\n"
                                  "op_ut,,third_party.torch-xpu-ops.test.xpu.test_c\n\n"));
}

}  // namespace
}  // namespace nightfix
