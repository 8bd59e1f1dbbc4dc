"""Each way in which PyTorch's tests exit 0 without having passed."""

from support import Project
from verdicts import results

DEVICE_TESTS = """
    import unittest

    import torch
    from torch.testing._internal.common_device_type import expectedFailureXPU, instantiate_device_type_tests, ops
    from torch.testing._internal.common_utils import run_tests, skipIfXpu, slowTest, TestCase
    from torch.testing._internal.opinfo.core import UnaryUfuncInfo


    class TestTraps(TestCase):
        def test_add(self, device):
            self.assertEqual(torch.ones(1, device=device).device.type, "xpu")

        def test_add_more(self, device):
            self.fail("wrong")

        @skipIfXpu
        def test_skipped(self, device):
            pass

        @slowTest
        def test_slow(self, device):
            pass

        @unittest.expectedFailure
        def test_xfail(self, device):
            self.fail("wrong")

        @expectedFailureXPU
        def test_swallowed(self, device):
            self.assertEqual(device, "cpu")

        @expectedFailureXPU
        def test_stale(self, device):
            pass

        @ops([UnaryUfuncInfo("neg", dtypes=(torch.float32,))])
        def test_samples(self, device, dtype, op):
            for _ in op.sample_inputs(device, dtype):
                self.fail("wrong")


    instantiate_device_type_tests(TestTraps, globals(), allow_xpu=True)

    if __name__ == "__main__":
        run_tests()
"""
DYNAMO_TESTS = """
    import torch._dynamo.test_case


    class Needy(torch._dynamo.test_case.TestCase):
        def test_it(self):
            pass


    if __name__ == "__main__":
        torch._dynamo.test_case.run_tests(needs="no_such_module")
"""
NESTED_TESTS = """
    import os

    import skip_list_common
    from torch.testing._internal.common_utils import run_tests, TestCase


    class Nested(TestCase):
        def test_folder(self):
            self.assertEqual(os.path.dirname(skip_list_common.__file__), os.getcwd())


    if __name__ == "__main__":
        run_tests()
"""


def test_no_trap_gives_a_pass(make_lab, nightfix):
    checkout = Project(make_lab("stale_xfail").repo)
    nested = "third_party/torch-xpu-ops/test/xpu/functorch/test_nested_xpu.py"
    checkout.write({"test/test_traps.py": DEVICE_TESTS, "test/test_needy.py": DYNAMO_TESTS, nested: NESTED_TESTS})
    expected = {
        "TestTrapsXPU::test_add_xpu": "passed",
        "TestTrapsXPU::test_add_more_xpu": "failed",
        "TestTrapsXPU::test_add": "not-found",
        "TestTrapsCUDA::test_add_cuda": "not-found",
        "TestTrapsXPU::test_skipped_xpu": "skipped",
        "TestTrapsXPU::test_slow_xpu": "skipped",
        "TestTrapsXPU::test_xfail_xpu": "xfailed",
        "TestTrapsXPU::test_swallowed_xpu": "xfailed",
        "TestTrapsCPU::test_swallowed_cpu": "passed",
        "TestTrapsXPU::test_stale_xpu": "unexpected-success",
        "TestTrapsXPU::test_samples_neg_xpu_float32": "failed",
    }
    tests = [f"test/test_traps.py::{name}" for name in expected]
    tests += ["test/test_needy.py::Needy::test_it", f"{nested}::Nested::test_folder"]
    expected |= {"Needy::test_it": "not-found", "Nested::test_folder": "passed"}
    traps = {"PYTORCH_OPINFO_SAMPLE_INPUT_INDEX": "99", "PYTORCH_TESTING_DEVICE_ONLY_FOR": "cpu", "CI": "1"}
    found = results(nightfix, checkout, *tests, env=traps)
    assert {name: result["verdict"] for name, result in found.items()} == expected, found
    assert "Caused by sample input at index 0" in found["TestTrapsXPU::test_samples_neg_xpu_float32"]["error"]
