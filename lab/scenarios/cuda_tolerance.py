"""A kernel takes a faster, less exact path, within the tolerance that CUDA already has for the test."""

from lab.scenario import KERNELS, OpsCommit, Replace, Scenario

APPROXIMATION = """\
    if constexpr (sizeof(scalar_t) == sizeof(float)) {
      return std::exp2(x * 1.44271f) - 1;
    }
"""
EXACT = "    return std::expm1(x);\n"

SCENARIO = Scenario(
    commits=[
        OpsCommit("Use exp2 for float expm1", Replace(f"{KERNELS}/UnaryKernels.cpp", EXACT, APPROXIMATION + EXACT))
    ],
    failing=["test/test_unary_ufuncs.py::TestUnaryUfuncsXPU::test_reference_numerics_expm1_xpu_float32"],
    category="tolerance",
    outcome="fixed",
)
