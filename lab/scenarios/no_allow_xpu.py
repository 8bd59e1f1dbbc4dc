"""Two classes have no XPU tests: one by oversight, one on purpose. No run shows them; a report can name them."""

from lab.scenario import Commit, Scenario
from lab.test_files import device_test_file

BODY = """
    def test_ones(self, device):
        self.assertEqual(torch.ones(1, device=device).item(), 1)
    """

SCENARIO = Scenario(
    before=[
        Commit(
            "Test ones",
            device_test_file("test/test_forgotten.py", "TestForgotten", BODY, options='only_for=("cuda", "xpu")'),
            device_test_file("test/test_cuda_only.py", "TestCudaOnly", BODY, options='only_for="cuda"'),
        )
    ]
)
