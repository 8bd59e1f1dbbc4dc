"""Skips of which some are stale. No report shows them; they are for `sweep`."""

from lab.scenario import Commit, Scenario
from lab.test_files import device_test_file

TESTS = "test/test_skipped.py"
BODY = """
    @skipXPUIf(True, "arange had no kernel")
    def test_stale(self, device):
        self.assertEqual(torch.arange(2, device=device).tolist(), [0, 1])

    @skipXPUIf(True, "wrong result")
    def test_needed(self, device):
        self.assertEqual(device, "cpu")

    @skipXPUIf(True, "a tenth is inexact")
    @dtypes(torch.float32, torch.float64)
    def test_partly(self, device, dtype):
        self.assertTrue(torch.tensor(0.1, device=device, dtype=dtype).item() == 0.1)

    @skipXPUIf(torch.get_num_threads() > 4096, "hangs on large machines")
    def test_elsewhere(self, device):
        self.assertEqual(torch.ones(1, device=device).item(), 1)
    """
FILE = device_test_file(TESTS, "TestSkipped", BODY, uses="dtypes skipXPUIf", options='only_for="xpu", allow_xpu=True')

SCENARIO = Scenario(before=[Commit("Skip what fails on XPU", FILE)])
