"""A check raises another exception now. PyTorch's test of it is new, so there is no change to merge."""

from lab.scenario import OPS, Commit, OpsCommit, Replace, Scenario, Write
from lab.test_files import device_test_file

HELPER = "torch/utils/_ranks.py"
ORIGINAL, COPY = "test/test_ranks.py", "test/xpu/test_ranks_xpu.py"
TOP = "from torch.utils._ranks import require_matrix\n"
BODY = """
    def test_vector(self, device):
        with self.assertRaisesRegex({error}, "not a matrix"):
            require_matrix(torch.ones(2, device=device))
    """

SCENARIO = Scenario(
    before=[
        Commit(
            "Add require_matrix", Write(HELPER, 'def require_matrix(tensor):\n    raise RuntimeError("not a matrix")\n')
        ),
        OpsCommit(
            "Test require_matrix", device_test_file(COPY, "TestRanks", BODY.format(error="RuntimeError"), top=TOP)
        ),
    ],
    commits=[
        Commit(
            "Raise ValueError for a wrong rank",
            Replace(HELPER, "RuntimeError", "ValueError"),
            device_test_file(ORIGINAL, "TestRanks", BODY.format(error="ValueError"), top=TOP, options='only_for="cpu"'),
        )
    ],
    failing=[f"{OPS}/{COPY}::TestRanksXPU::test_vector_xpu"],
    category="upstream-regression",
    outcome="fixed",
)
