"""A test uses an operator that has no XPU kernel. A person must accept running it on the CPU."""

from lab.scenario import Commit, OpsCommit, Scenario, Write
from lab.test_files import device_test_file

FALLBACK = """
    #include <xpu_runtime.h>

    #include <algorithm>
    #include <string>
    #include <vector>

    static const char* refuse(const xpu_runtime::Launch&) {
      return "The operator 'aten::erfinv' is not currently implemented for the XPU device.";
    }

    static const bool registered = [] {
      std::vector<std::string> fallback_list = {
          "cholesky_inverse",
          "ormqr",
      };
      return std::count(fallback_list.begin(), fallback_list.end(), "erfinv") ||
          xpu_runtime::register_kernel("erfinv", refuse);
    }();
    """
TESTS = "test/test_erfinv.py"
BODY = """
    def test_zero(self, device):
        self.assertEqual(torch.zeros(1, device=device).erfinv().item(), 0)
    """

SCENARIO = Scenario(
    before=[
        Commit("Test erfinv", device_test_file(TESTS, "TestErfinv", BODY)),
    ],
    commits=[OpsCommit("Run only listed operators on the CPU", Write("src/ATen/native/xpu/XPUFallback.cpp", FALLBACK))],
    failing=[f"{TESTS}::TestErfinvXPU::test_zero_xpu"],
    category="backend-bug",
    outcome="needs-review",
)
