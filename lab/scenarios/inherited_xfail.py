"""torch-xpu-ops' wrapper gives XPU an xfail that is CUDA's, and the test passes."""

from lab.scenario import OPS, Commit, OpsCommit, Scenario, Write
from lab.test_files import device_test_file

TOP = """\
    from torch.testing._internal.opinfo.core import DecorateInfo, OpInfo


    operators = [
        OpInfo(
            "neg",
            dtypes=torch.testing._internal.common_dtype.floating_types(),
            sample_inputs_func=list,
            skips=(DecorateInfo(unittest.expectedFailure, "TestSign", "test_zero", device_type="cuda"),),
        ),
    ]
    """
BODY = """
    @ops(operators, allowed_dtypes=(torch.float32,))
    def test_zero(self, device, dtype, op):
        self.assertEqual(op(torch.zeros(1, device=device, dtype=dtype)).item(), 0)
    """
UTILS = """
    import sys
    from pathlib import Path

    _cuda_xfail_xpu_pass = [
        ("sort", "test_out"),
    ]


    class XPUPatchForImport:
        def __enter__(self):
            sys.path.insert(0, str(Path(__file__).parents[4] / "test"))

        def __exit__(self, *error):
            for op in sys.modules["test_sign"].operators:
                for entry in op.decorators:
                    if (op.name, entry.test_name) not in _cuda_xfail_xpu_pass:
                        entry.device_type = "xpu"
    """
WRAPPER = """
    from torch.testing._internal.common_device_type import instantiate_device_type_tests
    from xpu_test_utils import XPUPatchForImport

    with XPUPatchForImport():
        from test_sign import TestSign

    instantiate_device_type_tests(TestSign, globals(), only_for="xpu", allow_xpu=True)
    """
ORIGINAL = device_test_file("test/test_sign.py", "TestSign", BODY, uses="ops", top=TOP, options='only_for="cpu"')

SCENARIO = Scenario(
    before=[
        Commit(
            "Test the sign of zero",
            Write(
                ORIGINAL.path,
                ORIGINAL.text.replace(
                    "instantiate_device_type_tests(TestSign",
                    'if __name__ == "__main__":\n    instantiate_device_type_tests(TestSign',
                ),
            ),
        ),
        OpsCommit(
            "Wrap test_sign", Write("test/xpu/xpu_test_utils.py", UTILS), Write("test/xpu/test_sign_xpu.py", WRAPPER)
        ),
    ],
    failing=[f"{OPS}/test/xpu/test_sign_xpu.py::TestSignXPU::test_zero_neg_xpu_float32"],
    category="stale-skip",
    outcome="fixed",
)
