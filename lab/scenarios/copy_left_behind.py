"""A helper's result changes together with PyTorch's test of it, and the XPU copy of that test stays behind."""

from lab.scenario import OPS, Commit, OpsCommit, Replace, Scenario, Write
from lab.test_files import device_test_file

HELPER = "torch/utils/_labels.py"
ORIGINAL, COPY = "test/test_labels.py", "test/xpu/test_labels_xpu.py"
TOP = "from torch.utils._labels import label\n"
BODY = """
    def test_label(self, device):
        self.assertEqual(label(torch.ones(2, device={device})), "2 elements")
    """

SCENARIO = Scenario(
    before=[
        Commit(
            "Add labels for tensors",
            Write(HELPER, 'def label(tensor):\n    return f"{tensor.numel()} elements"\n'),
            device_test_file(ORIGINAL, "TestLabels", BODY.format(device='"cpu"'), top=TOP, options='only_for="cpu"'),
        ),
        OpsCommit("Copy test_labels", device_test_file(COPY, "TestLabels", BODY.format(device="device"), top=TOP)),
    ],
    commits=[
        Commit("Shorten labels", Replace(HELPER, " elements", " values"), Replace(ORIGINAL, " elements", " values"))
    ],
    failing=[f"{OPS}/{COPY}::TestLabelsXPU::test_label_xpu"],
    category="upstream-regression",
    outcome="fixed",
)
