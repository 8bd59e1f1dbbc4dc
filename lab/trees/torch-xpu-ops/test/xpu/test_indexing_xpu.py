# Owner(s): ["module: intel"]

import torch
from torch.testing._internal.common_device_type import instantiate_device_type_tests
from torch.testing._internal.common_utils import run_tests, TestCase


class TestIndexing(TestCase):
    def test_slice(self, device):
        x = torch.arange(6, device=device)
        self.assertEqual(x[1::2].tolist(), [1, 3, 5])

    def test_mask(self, device):
        x = torch.arange(6, device=device)
        self.assertEqual(x[x > 3].tolist(), [4, 5])


instantiate_device_type_tests(TestIndexing, globals(), only_for="xpu", allow_xpu=True)

if __name__ == "__main__":
    run_tests()
