"""A new test has a case for CUDA that holds for every accelerator."""

from lab.scenario import Commit, Scenario
from lab.test_files import device_test_file

TESTS = "test/test_cuda_guard.py"
BODY = """
    def test_to_cpu_copies(self, device):
        x = torch.ones(1, device=device)
        copies = self.device_type == "cuda"
        self.assertEqual(x.cpu() is not x, copies)
    """

SCENARIO = Scenario(
    commits=[Commit("Test that moving to the CPU copies", device_test_file(TESTS, "TestCopy", BODY))],
    failing=[f"{TESTS}::TestCopyXPU::test_to_cpu_copies_xpu"],
    category="new-test",
    outcome="fixed",
)
