"""A helper is deleted by a commit that adds an unrelated one, which is no new name for it."""

from lab.scenario import Commit, Scenario, Write
from lab.test_files import device_test_file

HELPER = "torch/utils/_halve.py"
TESTS = "test/test_halve.py"
BODY = """
    def test_zero(self, device):
        from torch.utils._halve import halve

        self.assertEqual(halve(torch.zeros(1, device=device)).item(), 0)
    """

SCENARIO = Scenario(
    before=[
        Commit(
            "Add halve",
            Write(HELPER, "def halve(tensor):\n    return tensor / 2\n"),
            device_test_file(TESTS, "TestHalve", BODY),
        )
    ],
    commits=[Commit("Drop halve", Write(HELPER, "def describe(path):\n    print(path)\n"))],
    failing=[f"{TESTS}::TestHalveXPU::test_zero_xpu"],
    category="upstream-regression",
    outcome="unfixed",
)
