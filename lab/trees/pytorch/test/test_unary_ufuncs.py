# Owner(s): ["module: tests"]

import numpy as np
import torch
from torch.testing._internal.common_device_type import (
    instantiate_device_type_tests,
    ops,
    tol,
    toleranceOverride,
)
from torch.testing._internal.common_dtype import floating_types
from torch.testing._internal.common_utils import run_tests, TestCase
from torch.testing._internal.opinfo.core import DecorateInfo, UnaryUfuncInfo

unary_ufuncs = [
    UnaryUfuncInfo(
        "expm1",
        ref=np.expm1,
        dtypes=floating_types(),
        decorators=(
            DecorateInfo(
                toleranceOverride({torch.float32: tol(atol=1e-4, rtol=1e-4)}),
                "TestUnaryUfuncs",
                "test_reference_numerics",
                device_type="cuda",
            ),
        ),
    ),
    UnaryUfuncInfo(
        "log1p",
        ref=np.log1p,
        dtypes=floating_types(),
    ),
    UnaryUfuncInfo(
        "sinh",
        ref=np.sinh,
        dtypes=floating_types(),
    ),
]


class TestUnaryUfuncs(TestCase):
    @ops(unary_ufuncs)
    def test_reference_numerics(self, device, dtype, op):
        x = torch.linspace(-0.5, 4, 64, dtype=dtype)
        self.assertEqual(op(x.to(device)).cpu(), torch.from_numpy(op.ref(x.numpy())))


instantiate_device_type_tests(TestUnaryUfuncs, globals(), allow_xpu=True)

if __name__ == "__main__":
    run_tests()
