"""A decorator expects both dtypes to fail, and one passes. The other must keep its xfail."""

from lab.scenario import Commit, Scenario
from lab.test_files import device_test_file

TESTS = "test/test_one_dtype.py"
BODY = """
    @expectedFailureXPU
    @dtypes(torch.float32, torch.float64)
    def test_tenth(self, device, dtype):
        self.assertTrue(torch.tensor(0.1, device=device, dtype=dtype).item() == 0.1)
    """
FILE = device_test_file(
    TESTS, "TestTenth", BODY, uses="dtypes expectedFailureXPU", options='only_for="xpu", allow_xpu=True'
)

SCENARIO = Scenario(
    before=[Commit("Test a tenth", FILE)],
    failing=[f"{TESTS}::TestTenthXPU::test_tenth_xpu_float64"],
    category="stale-skip",
    outcome="fixed",
)
