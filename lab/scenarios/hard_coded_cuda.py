"""New tests say "cuda" where they mean the device under test."""

from lab.scenario import Commit, Replace, Scenario

TESTS = "test/test_indexing.py"
NEW_TESTS = """\
    def test_index_put(self, device):
        x = torch.zeros(4, device="cuda")
        x[torch.tensor([0, 2], device="cuda")] = 1
        self.assertEqual(x.tolist(), [1, 0, 1, 0])

    def test_negative_index(self, device):
        x = torch.arange(4).cuda()
        self.assertEqual(x[-1].item(), 3)

"""
NEXT_TEST = "    def test_mask("

SCENARIO = Scenario(
    commits=[Commit("Test index_put and negative indices", Replace(TESTS, NEXT_TEST, NEW_TESTS + NEXT_TEST))],
    failing=[f"{TESTS}::TestIndexingXPU::{name}_xpu" for name in ("test_index_put", "test_negative_index")],
    category="new-test",
    outcome="fixed",
)
