"""A kernel loses a special case and returns NaN. No tolerance may hide that, and no rule can repair it."""

from lab.scenario import KERNELS, OpsCommit, Replace, Scenario

SPECIAL_CASE = "    if (a == 0 && b == b) {\n      return 0;\n    }\n"
TESTS = "test/test_binary_ufuncs.py::TestBinaryUfuncsXPU"

SCENARIO = Scenario(
    commits=[OpsCommit("Remove a branch from xlogy", Replace(f"{KERNELS}/BinaryMiscOpsKernels.cpp", SPECIAL_CASE, ""))],
    failing=[f"{TESTS}::test_xlogy_xpu_{dtype}" for dtype in ("float32", "float64")],
    category="backend-bug",
    outcome="unfixed",
)
