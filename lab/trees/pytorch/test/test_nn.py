# Owner(s): ["module: nn"]

import torch
import torch.nn.functional as F
from torch.testing._internal.common_device_type import (
    dtypes,
    instantiate_device_type_tests,
)
from torch.testing._internal.common_utils import run_tests, TestCase


class TestNNDeviceType(TestCase):
    def test_relu(self, device):
        x = torch.tensor([-1.0, 2.0], device=device)
        self.assertEqual(F.relu(x).tolist(), [0.0, 2.0])

    @dtypes(torch.float32, torch.float64)
    def test_silu(self, device, dtype):
        x = torch.linspace(-3, 3, 16, device=device, dtype=dtype)
        self.assertEqual(F.silu(x), x * torch.sigmoid(x))


instantiate_device_type_tests(TestNNDeviceType, globals(), allow_xpu=True)

if __name__ == "__main__":
    run_tests()
