"""A test uses a module that its file does not import."""

from lab.scenario import Commit, Scenario
from lab.test_files import device_test_file

TESTS = "test/test_missing_import.py"
BODY = """
    def test_pi(self, device):
        self.assertEqual(torch.tensor(-1.0, device=device).acos().item(), math.pi)
    """

SCENARIO = Scenario(
    commits=[Commit("Test acos of minus one", device_test_file(TESTS, "TestPi", BODY))],
    failing=[f"{TESTS}::TestPiXPU::test_pi_xpu"],
    category="infrastructure",
    outcome="fixed",
)
