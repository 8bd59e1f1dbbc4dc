"""A count changes and PyTorch's own test still expects the old one. The copy must not take the new."""

from lab.scenario import OPS, Commit, OpsCommit, Replace, Scenario, Write
from lab.test_files import device_test_file

HELPER = "torch/utils/_passes.py"
ORIGINAL, COPY = "test/test_passes.py", "test/xpu/test_passes_xpu.py"
TOP = "from torch.utils._passes import passes_for\n"
BODY = """
    def test_count(self, device):
        self.assertEqual(passes_for(device), 1)
    """

SCENARIO = Scenario(
    before=[
        Commit(
            "Count passes",
            Write(HELPER, "def passes_for(device):\n    return 1\n"),
            device_test_file(ORIGINAL, "TestPasses", BODY, top=TOP, options='only_for="cpu"'),
        ),
        OpsCommit("Copy test_passes", device_test_file(COPY, "TestPasses", BODY, top=TOP)),
    ],
    commits=[Commit("Run passes again off the CPU", Replace(HELPER, "return 1", 'return 1 if device == "cpu" else 2'))],
    failing=[f"{OPS}/{COPY}::TestPassesXPU::test_count_xpu"],
    category="upstream-regression",
    outcome="unfixed",
)
