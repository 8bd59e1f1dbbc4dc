"""A kernel is repaired, so the test that was expected to fail passes. Removing the marker leaves its import unused."""

from lab.scenario import KERNELS, Commit, OpsCommit, Replace, Scenario

KERNEL = f"{KERNELS}/BinaryMiscOpsKernels.cpp"
TESTS = "test/test_binary_ufuncs.py"
SAFE, OVERFLOWING = "std::hypot(a, b)", "std::sqrt(a * a + b * b)"
NEW_TEST = """\
    @expectedFailureXPU
    @dtypes(torch.float32, torch.float64)
    def test_hypot_large(self, device, dtype):
        large = torch.finfo(dtype).max / 2
        self.compare_with_cpu(torch.hypot, [large], [large], device, dtype)

"""
NEXT_TEST = "    @dtypes(torch.float32, torch.float64)\n    def test_xlogy("

SCENARIO = Scenario(
    before=[
        OpsCommit("Compute hypot directly", Replace(KERNEL, SAFE, OVERFLOWING)),
        Commit(
            "Test hypot near the largest float",
            Replace(TESTS, "    dtypes,\n", "    dtypes,\n    expectedFailureXPU,\n"),
            Replace(TESTS, NEXT_TEST, NEW_TEST + NEXT_TEST),
        ),
    ],
    commits=[OpsCommit("Avoid overflow in hypot", Replace(KERNEL, OVERFLOWING, SAFE))],
    failing=[f"{TESTS}::TestBinaryUfuncsXPU::test_hypot_large_xpu_{dtype}" for dtype in ("float32", "float64")],
    category="stale-skip",
    outcome="fixed",
)
