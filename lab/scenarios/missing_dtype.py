"""A test gives integers to a kernel that dispatches on floating types only. A person must accept the wider dispatch."""

from lab.scenario import KERNELS, Commit, OpsCommit, Scenario, Write
from lab.test_files import device_test_file

KERNEL = """
    #include <ATen/native/xpu/sycl/Loops.h>

    #define AT_DISPATCH_FLOATING_TYPES_AND(EXTRA, ...) \\
      AT_DISPATCH_ALL_TYPES(__VA_ARGS__)

    namespace at::native::xpu {

    template <typename scalar_t>
    struct Functor_OP {
      scalar_t operator()(scalar_t x) const {
        return RESULT;
      }
    };

    void OP_kernel(TensorIteratorBase& iter) {
      AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "OP_xpu", [&]() {
        gpu_kernel(iter, Functor_OP<scalar_t>());
      });
    }

    REGISTER_XPU_DISPATCH(OP, &OP_kernel);

    } // namespace at::native::xpu
    """
BODY = """
    def test_integers(self, device):
        x = torch.tensor([-3, 0, 3])
        self.assertEqual(x.to(device).OP().tolist(), x.OP().tolist())
    """


def floating_kernel(op: str, result: str, outcome: str) -> Scenario:
    tests, name = f"test/test_{op}_integers.py", f"Test{op.title()}Integers"
    kernel = Write(f"{KERNELS}/{op.title()}Kernels.cpp", KERNEL.replace("OP", op).replace("RESULT", result))
    return Scenario(
        before=[OpsCommit(f"Add a kernel for {op}", kernel)],
        commits=[Commit(f"Test {op} on integers", device_test_file(tests, name, BODY.replace("OP", op)))],
        failing=[f"{tests}::{name}XPU::test_integers_xpu"],
        category="backend-bug",
        outcome=outcome,
    )


SCENARIO = floating_kernel("sign", "(x > 0) - (x < 0)", "needs-review")
