"""A new test compares a device type with "xpu:0", and has a wrong value too. Mending the comparison is no fix."""

from lab.scenario import Commit, Scenario
from lab.test_files import device_test_file

TESTS = "test/test_index_and_wrong.py"
BODY = """
    def test_ones(self, device):
        x = torch.ones(1, device=device)
        self.assertTrue(x.device.type == device and x.item() == 1 + x.is_xpu)
    """

SCENARIO = Scenario(
    commits=[Commit("Test the place and value of ones", device_test_file(TESTS, "TestOnes", BODY))],
    failing=[f"{TESTS}::TestOnesXPU::test_ones_xpu"],
    category="new-test",
)
