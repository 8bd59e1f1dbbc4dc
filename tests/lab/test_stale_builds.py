"""Each trap gives a naive script the wrong verdict, and nightfix the right one."""

import os

import pytest

from lab import Commit, Scenario, Write
from lab.checkout import BUILD
from lab.scenario import KERNELS

SILU = "test/test_nn.py::TestNNDeviceTypeXPU::test_silu_xpu_float32"
SILU_KERNEL = f"{KERNELS}/ActivationSiluKernels.cpp"
TRAP = "test/test_trap.py::TestTrap::test_trap"


def with_test(body, *edits):
    """A scenario that adds TRAP, with that body."""
    lines = "".join(f"        {line}\n" for line in body)
    imports = "import subprocess\nimport unittest\n\nimport torch\n\n\n"
    text = f"{imports}class TestTrap(unittest.TestCase):\n    def test_trap(self):\n{lines}"
    return Scenario(before=[Commit("Add a test", Write("test/test_trap.py", text), *edits)])


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def naively_passes(lab, test, first="true"):
    run = lab.shell(f"{first} && pytest -q {test}")
    assert "1 passed" in run.stdout or "1 failed" in run.stdout, run.stdout
    return run.returncode == 0


@pytest.fixture
def verdict(nightfix):
    return lambda lab, test: nightfix("test", "--json", test, cwd=lab.repo).json["results"][0]["verdict"]


def test_a_kernel_built_at_another_commit(make_lab, nightfix, verdict):
    lab = make_lab("wrong_kernel", built=False)
    lab.check(f"git checkout -q {lab.history.last_good}")
    nightfix("build", cwd=lab.repo, status=0)
    lab.check("git checkout -q main")
    assert naively_passes(lab, SILU)
    assert verdict(lab, SILU) == "failed"


def test_an_installed_header_older_than_its_source(make_lab, nightfix, verdict):
    program = "#include <ATen/native/xpu/sycl/Limits.h>\\nstatic_assert(kLanes == 4);"
    body = [
        "include = torch.__path__[0] + '/include'",
        f"subprocess.run(['g++', '-I', include, '-fsyntax-only', '-xc++', '-'], input=b'{program}', check=True)",
    ]
    header = "aten/src/ATen/native/xpu/sycl/Limits.h"
    lab = make_lab(with_test(body, Write(header, "constexpr int kLanes = 4;\n")), built=False)
    nightfix("build", cwd=lab.repo, status=0)
    edit(lab.repo / header, "4", "8")
    # As when the file comes from an archive or `cp -p`: the build goes by times, and sees nothing to do.
    os.utime(lab.repo / header, (0, 1))
    assert naively_passes(lab, TRAP, BUILD)
    assert verdict(lab, TRAP) == "failed"


def test_a_kernel_fix_that_the_pin_checks_out_away(make_lab, verdict):
    lab = make_lab("wrong_kernel")
    edit(lab.ops / SILU_KERNEL, "std::exp(x)", "std::exp(-x)")
    lab.check(f"cd {lab.ops} && git switch -qc my-fix && git commit -qam 'Repair silu'")
    assert not naively_passes(lab, SILU, BUILD)

    lab.check(f"git -C {lab.ops} switch -q my-fix")
    assert verdict(lab, SILU) == "passed"
    assert lab.check(f"git -C {lab.ops} branch --show-current") == "my-fix"
    assert lab.check("git status --short --untracked-files=no") == ""


def test_a_failed_build_hidden_by_tee(make_lab, nightfix):
    lab = make_lab()
    edit(lab.ops / SILU_KERNEL, "logistic(x)", "logisitc(x)")
    assert naively_passes(lab, SILU, f"{BUILD} 2>&1 | tee build.log >/dev/null")
    assert "logisitc" in nightfix("test", SILU, cwd=lab.repo, status=2).err


def test_an_edit_within_the_same_second(make_lab, verdict):
    module = "torch/utils/_accuracy.py"
    body = ["from torch.utils._accuracy import EPSILON", "self.assertEqual(EPSILON, 1e-5)"]
    lab = make_lab(with_test(body, Write(module, "EPSILON = 1e-5\n")))
    assert verdict(lab, TRAP) == "passed"
    lab.check(f"python -m compileall -q {module}")
    written = (lab.repo / module).stat().st_mtime_ns
    edit(lab.repo / module, "1e-5", "1e-4")
    os.utime(lab.repo / module, ns=(written, written))
    assert naively_passes(lab, TRAP)
    assert verdict(lab, TRAP) == "failed"


@pytest.mark.slow
def test_a_cpp_wrapper_header_behind_inductors_caches(make_lab, verdict, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    body = [
        "torch.compile(torch.sin, options={'cpp_wrapper': True})(torch.ones(3))",
        "self.assertEqual(subprocess.getoutput('echo $WRAPPER_EDITED'), '')",
    ]
    lab = make_lab(with_test(body))
    assert naively_passes(lab, TRAP)
    theirs = list(tmp_path.glob("torchinductor_*/precompiled_headers/*.gch"))
    assert theirs
    assert verdict(lab, TRAP) == "passed"

    marker = '#pragma once\n#include <cstdlib>\nstatic const int edited = setenv("WRAPPER_EDITED", "1", 1);'
    edit(lab.repo / "torch/csrc/inductor/cpp_wrapper/cpu.h", "#pragma once", marker)
    assert naively_passes(lab, TRAP, BUILD)
    assert verdict(lab, TRAP) == "failed"
    assert all(header.exists() for header in theirs)
