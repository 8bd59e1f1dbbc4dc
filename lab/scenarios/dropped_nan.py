"""The maximum kernel turns to fmax, which drops a NaN. The fix belongs in torch-xpu-ops."""

from lab.scenario import KERNELS, OpsCommit, Replace, Scenario

KERNEL = f"{KERNELS}/MaxMinElementwiseKernels.cpp"
TESTS = "test/test_binary_ufuncs.py::TestBinaryUfuncsXPU"

SCENARIO = Scenario(
    commits=[OpsCommit("Simplify the maximum kernel", Replace(KERNEL, "(a > b || a != a) ? a : b", "std::fmax(a, b)"))],
    failing=[f"{TESTS}::test_maximum_nan_xpu_{dtype}" for dtype in ("float16", "float32")],
    category="backend-bug",
    outcome="fixed",
)
