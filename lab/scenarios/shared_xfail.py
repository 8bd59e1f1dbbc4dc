"""An xfail covers two devices and two dtypes, and one of the four passes. Only that part of it may go."""

from lab.scenario import Commit, Scenario
from lab.test_files import device_test_file

TESTS = "test/test_shared_xfail.py"
TOP = """\
    from torch.testing._internal.opinfo.core import DecorateInfo, OpInfo


    operators = [
        OpInfo(
            "sum",
            dtypes=torch.testing._internal.common_dtype.floating_types(),
            sample_inputs_func=list,
            skips=(
                DecorateInfo(
                    unittest.expectedFailure,
                    "TestSum",
                    "test_tenths",
                    device_type=("cuda", "xpu"),
                ),
            ),
        ),
    ]
    """
BODY = """
    @ops(operators)
    def test_tenths(self, device, dtype, op):
        tenth = torch.tensor([0.1], device=device, dtype=dtype)
        self.assertTrue(op(tenth).item() == 0.1)
    """

SCENARIO = Scenario(
    before=[
        Commit(
            "Test the sum of a tenth",
            device_test_file(TESTS, "TestSum", BODY, uses="ops", top=TOP, options='only_for="xpu", allow_xpu=True'),
        )
    ],
    failing=[f"{TESTS}::TestSumXPU::test_tenths_sum_xpu_float64"],
    category="stale-skip",
    outcome="fixed",
)
