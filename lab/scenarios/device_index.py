"""A new test compares a device type with its `device`, which is "xpu:0"."""

from lab.scenario import Commit, Scenario
from lab.test_files import device_test_file

TESTS = "test/test_device_index.py"
BODY = """
    def test_type(self, device):
        self.assertTrue(torch.ones(1, device=device).device.type == device)
    """

SCENARIO = Scenario(
    commits=[Commit("Test where a tensor is placed", device_test_file(TESTS, "TestPlace", BODY))],
    failing=[f"{TESTS}::TestPlaceXPU::test_type_xpu"],
    category="new-test",
    outcome="fixed",
)
