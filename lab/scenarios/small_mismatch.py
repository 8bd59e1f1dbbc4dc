"""A kernel loses a little accuracy, and CUDA has no tolerance to copy. Only a person may accept that."""

from lab.scenario import KERNELS, OpsCommit, Replace, Scenario

APPROXIMATION = """\
    if constexpr (sizeof(scalar_t) == sizeof(float)) {
      return (std::exp(x) - std::exp(-x)) * 0.50001f;
    }
"""
EXACT = "    return std::sinh(x);\n"

SCENARIO = Scenario(
    commits=[
        OpsCommit("Build float sinh from exp", Replace(f"{KERNELS}/UnaryKernels.cpp", EXACT, APPROXIMATION + EXACT))
    ],
    failing=["test/test_unary_ufuncs.py::TestUnaryUfuncsXPU::test_reference_numerics_sinh_xpu_float32"],
    category="backend-bug",
    outcome="needs-review",
)
