# Owner(s): ["module: tests"]

from math import inf, nan

import torch
from torch.testing._internal.common_device_type import (
    dtypes,
    instantiate_device_type_tests,
)
from torch.testing._internal.common_utils import run_tests, TestCase


class TestBinaryUfuncs(TestCase):
    def compare_with_cpu(self, op, a, b, device, dtype):
        a, b = torch.tensor(a, dtype=dtype), torch.tensor(b, dtype=dtype)
        self.assertEqual(op(a.to(device), b.to(device)).cpu(), op(a, b))

    def test_add(self, device):
        self.compare_with_cpu(torch.add, [1, 2], [3, 4], device, torch.float32)

    @dtypes(torch.float32, torch.float64)
    def test_hypot(self, device, dtype):
        self.compare_with_cpu(torch.hypot, [3, 5], [4, 12], device, dtype)

    @dtypes(torch.float32, torch.float64)
    def test_xlogy(self, device, dtype):
        self.compare_with_cpu(torch.xlogy, [0, 2, 3], [0, 1, 4], device, dtype)

    @dtypes(torch.float32, torch.int32)
    def test_maximum(self, device, dtype):
        self.compare_with_cpu(torch.maximum, [1, 5, -3], [2, 4, -7], device, dtype)

    @dtypes(torch.float16, torch.float32)
    def test_maximum_nan(self, device, dtype):
        self.compare_with_cpu(torch.maximum, [nan, 1], [inf, nan], device, dtype)

    @dtypes(torch.float32)
    def test_minimum_nan(self, device, dtype):
        self.compare_with_cpu(torch.minimum, [nan, 1], [inf, nan], device, dtype)

    @dtypes(torch.float32)
    def test_fmax_nan(self, device, dtype):
        self.compare_with_cpu(torch.fmax, [nan, 1], [inf, nan], device, dtype)


instantiate_device_type_tests(TestBinaryUfuncs, globals(), allow_xpu=True)

if __name__ == "__main__":
    run_tests()
