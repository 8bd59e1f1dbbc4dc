"""A new test spares CUDA a check that fails on XPU. Sparing XPU too would hide the failure."""

from lab.scenario import Commit, Scenario
from lab.test_files import device_test_file

TESTS = "test/test_guard_hides_bug.py"
BODY = """
    def test_value(self, device):
        if self.device_type != "cuda":
            self.assertEqual(torch.ones(1, device=device).item(), 1 + (device != "cpu"))
    """

SCENARIO = Scenario(
    commits=[Commit("Test a value everywhere but on CUDA", device_test_file(TESTS, "TestSpared", BODY))],
    failing=[f"{TESTS}::TestSparedXPU::test_value_xpu"],
    category="backend-bug",
    outcome="unfixed",
)
