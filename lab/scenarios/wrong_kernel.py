"""A kernel is simply wrong. No rule can repair it."""

from lab.scenario import KERNELS, OpsCommit, Replace, Scenario

SCENARIO = Scenario(
    commits=[
        OpsCommit(
            "Inline the logistic function in silu",
            Replace(f"{KERNELS}/ActivationSiluKernels.cpp", "x * logistic(x)", "x / (1 + std::exp(x))"),
        )
    ],
    failing=[f"test/test_nn.py::TestNNDeviceTypeXPU::test_silu_xpu_{dtype}" for dtype in ("float32", "float64")],
    category="backend-bug",
    outcome="unfixed",
)
