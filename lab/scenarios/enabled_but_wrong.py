"""A new test names CUDA, and gives wrong values once it does not. That is no reason to skip it."""

from lab.scenario import Commit, Scenario
from lab.test_files import device_test_file

TESTS = "test/test_enabled_but_wrong.py"
BODY = """
    def test_sum(self, device):
        self.assertEqual(torch.ones(3, device="cuda").sum().item(), 4)
    """

SCENARIO = Scenario(
    commits=[Commit("Test a sum on CUDA", device_test_file(TESTS, "TestWrong", BODY))],
    failing=[f"{TESTS}::TestWrongXPU::test_sum_xpu"],
    category="new-test",
    outcome="unfixed",
)
