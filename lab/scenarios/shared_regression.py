"""A change to PyTorch's own Python breaks a test on every device."""

from lab.scenario import Commit, Replace, Scenario

SCENARIO = Scenario(
    commits=[
        Commit(
            "Simplify an activation",
            Replace("torch/nn/functional.py", "result = torch.relu(input)\n", "result = torch.abs(input)\n"),
        )
    ],
    failing=[f"test/test_nn.py::TestNNDeviceType{device.upper()}::test_relu_{device}" for device in ("cpu", "xpu")],
    category="upstream-regression",
    outcome="unfixed",
)
