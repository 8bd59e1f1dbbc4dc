"""AOT Inductor emits a call before the function that it calls. This runs on the CPU, with the real compiler."""

from lab.scenario import Commit, Replace, Scenario, Write

TESTS = """
# Owner(s): ["module: inductor"]

import torch
from torch._inductor.test_case import run_tests, TestCase


class AOTInductorTestABICompatibleCpu(TestCase):
    def test_simple_cpu(self):
        model, inputs = torch.nn.Identity(), (torch.ones(3),)
        package = torch._inductor.aoti_compile_and_package(
            torch.export.export(model, inputs)
        )
        self.assertEqual(torch._inductor.aoti_load_package(package)(*inputs), inputs[0])


if __name__ == "__main__":
    run_tests()
"""
GENERATOR = "torch/_inductor/codegen/cpp_wrapper_cpu.py"
CHECKS = "            self.generate_input_output_runtime_checks()\n"
ENTRY_POINT = "            self.prefix.splice_aot(run_impl_proto)\n"

SCENARIO = Scenario(
    before=[Commit("Test AOT Inductor on the CPU", Write("test/inductor/test_aot_inductor.py", TESTS))],
    commits=[
        Commit(
            "[AOTI] Tidy the entry point's signature", Replace(GENERATOR, CHECKS + ENTRY_POINT, ENTRY_POINT + CHECKS)
        )
    ],
    failing=["test/inductor/test_aot_inductor.py::AOTInductorTestABICompatibleCpu::test_simple_cpu"],
    category="backend-bug",
    outcome="unfixed",
)
