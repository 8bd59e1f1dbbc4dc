"""An operator refuses to run for a reason of its own, in the words of a missing kernel. No fallback entry helps."""

from lab.scenario import Commit, OpsCommit, Scenario, Write
from lab.test_files import device_test_file

KERNEL = """
    #include <xpu_runtime.h>

    static const char* refuse(const xpu_runtime::Launch&) {
      return "The operator 'aten::erfc' is not currently implemented for the XPU device.";
    }

    static const bool registered = xpu_runtime::register_kernel("erfc", refuse);
    """
TESTS = "test/test_erfc.py"
BODY = """
    def test_zero(self, device):
        self.assertEqual(torch.zeros(1, device=device).erfc().item(), 1)
    """

SCENARIO = Scenario(
    before=[Commit("Test erfc", device_test_file(TESTS, "TestErfc", BODY))],
    commits=[OpsCommit("Add a stub for erfc", Write("src/ATen/native/xpu/Erfc.cpp", KERNEL))],
    failing=[f"{TESTS}::TestErfcXPU::test_zero_xpu"],
    category="backend-bug",
    outcome="unfixed",
)
