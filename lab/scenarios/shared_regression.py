"""A change to PyTorch's own Python breaks a test on every device."""

from lab.scenario import Commit, Replace, Scenario

SCENARIO = Scenario(
    commits=[
        Commit(
            "Simplify an activation",
            Replace("torch/nn/functional.py", "result = torch.relu(input)\n", "result = torch.abs(input)\n"),
        )
    ],
    failing=["test/test_nn.py::TestNNDeviceTypeXPU::test_relu_xpu"],
    category="upstream-regression",
    outcome="unfixed",
)
