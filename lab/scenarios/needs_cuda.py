"""A new test uses the jiterator, which only CUDA has. Naming another device does not help."""

from lab.scenario import Commit, Scenario, Write

TESTS = """
# Owner(s): ["module: cuda"]

import torch
from torch.cuda.jiterator import _create_jit_fn
from torch.testing._internal.common_device_type import instantiate_device_type_tests
from torch.testing._internal.common_utils import run_tests, TestCase


class TestJiterator(TestCase):
    def test_eager_reference(self, device):
        x = torch.ones(3, device=device)
        self.assertEqual((x + x).tolist(), [2, 2, 2])

    def test_jitted_kernel(self, device):
        x = torch.ones(3, device="cuda")
        twice = _create_jit_fn("template <typename T> T twice(T x) { return x + x; }")
        self.assertEqual(twice(x).tolist(), [2, 2, 2])


instantiate_device_type_tests(
    TestJiterator, globals(), only_for=("cuda", "xpu"), allow_xpu=True
)

if __name__ == "__main__":
    run_tests()
"""

SCENARIO = Scenario(
    commits=[Commit("[CUDA] Test kernels made by the jiterator", Write("test/test_jiterator.py", TESTS))],
    failing=["test/test_jiterator.py::TestJiteratorXPU::test_jitted_kernel_xpu"],
    category="new-test",
    outcome="skipped",
)
