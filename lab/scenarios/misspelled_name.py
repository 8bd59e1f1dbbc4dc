"""A test uses a name that no import can give it."""

from lab.scenario import Commit, Scenario
from lab.test_files import device_test_file

TESTS = "test/test_misspelled_name.py"
BODY = """
    def test_ones(self, device):
        self.assertEqual(torch.ones(1, device=device).item(), expected_value_of_one)
    """

SCENARIO = Scenario(
    commits=[Commit("Test ones", device_test_file(TESTS, "TestTypo", BODY))],
    failing=[f"{TESTS}::TestTypoXPU::test_ones_xpu"],
    category="new-test",
    outcome="unfixed",
)
