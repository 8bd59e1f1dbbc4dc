"""A helper is renamed, and a test that only the nightly job runs still calls it by its old name."""

from lab.scenario import Commit, Replace, Scenario, Write
from lab.test_files import device_test_file

HELPER = "torch/utils/_twice.py"
TESTS = "test/test_twice.py"
BODY = """
    def test_zero(self, device):
        from torch.utils._twice import twice

        self.assertEqual(twice(torch.zeros(1, device=device)).item(), 0)
    """

SCENARIO = Scenario(
    before=[
        Commit(
            "Add twice",
            Write(HELPER, "def twice(tensor):\n    return tensor * 2\n"),
            device_test_file(TESTS, "TestTwice", BODY),
        )
    ],
    commits=[Commit("Rename twice to doubled", Replace(HELPER, "def twice", "def doubled"))],
    failing=[f"{TESTS}::TestTwiceXPU::test_zero_xpu"],
    category="upstream-regression",
    outcome="fixed",
)
