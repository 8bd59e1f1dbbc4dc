"""Each test alone: `nightfix test` against a loop of `python file Class.test`.

Runs in the lab. With --cuda it uses this Python's own PyTorch on an NVIDIA GPU, under the pytorch-cuda profile.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

BINARY = Path(os.environ.get("NIGHTFIX_BINARY", Path(__file__).parents[1] / "build/nightfix")).resolve()
FILE = "test/test_startup.py"
HANG_SECONDS = 3
OPERATORS = [
    "abs",
    "acos",
    "asin",
    "atan",
    "ceil",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "floor",
    "frac",
    "log",
    "log2",
    "log10",
    "neg",
    "reciprocal",
    "round",
    "rsqrt",
    "sigmoid",
    "sign",
    "sin",
    "sqrt",
    "square",
    "tan",
    "tanh",
    "trunc",
    "mul",
    "div",
    "sub",
    "atan2",
]
SOURCE = """\
import ctypes
import time

import torch
from torch.testing._internal.common_device_type import instantiate_device_type_tests, ops
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_utils import run_tests, TestCase


class TestStartup(TestCase):
    @ops(op_db, allowed_dtypes=(torch.float32,))
    def test_compare_cpu(self, device, dtype, op):
        for sample in op.sample_inputs(device, dtype):
            on_cpu = sample.transform(lambda value: value.cpu() if isinstance(value, torch.Tensor) else value)
            expected = op(on_cpu.input, *on_cpu.args, **on_cpu.kwargs)
            self.assertEqual(op(sample.input, *sample.args, **sample.kwargs), expected, atol=1e-3, rtol=1e-3)

    def test_fails(self, device):
        self.assertEqual(torch.ones(2, device=device), torch.zeros(2, device=device))

    def test_faults(self, device):
        torch.ones(2, device=device)[torch.tensor([5], device=device)].cpu()

    def test_skips(self, device):
        self.skipTest("on purpose")

    def test_crashes(self, device):
        torch.ones(2, device=device)
        ctypes.string_at(0)

    def test_hangs(self, device):
        torch.ones(2, device=device)
        time.sleep(1000)

    def test_passes(self, device):
        self.assertEqual(torch.ones(2, device=device).sum(), 2)


instantiate_device_type_tests(TestStartup, globals(), allow_xpu=True)

if __name__ == "__main__":
    run_tests()
"""


def commit_all(folder: Path) -> None:
    author = [("config", "user.name", "bench"), ("config", "user.email", "bench@example.invalid")]
    for arguments in [("init", "-qb", "main"), *author, ("add", "."), ("commit", "-qm", "Start")]:
        subprocess.run(["git", *arguments], cwd=folder, check=True)


def installed_torch_project(folder: Path) -> Path:
    (folder / "test").mkdir(parents=True)
    # PyTorch's test framework imports this, and its wheel does not bring it.
    (folder / "test/expecttest.py").write_text("from unittest import TestCase\nACCEPT = False\n")
    # Without cached bytecode the loop would be slower than it need be.
    (folder / ".env").write_text(
        f"export PATH={shlex.quote(str(Path(sys.executable).parent))}:$PATH\n"
        'export PYTHONPYCACHEPREFIX="$PWD/.git/bytecode" PYTHONDONTWRITEBYTECODE=\n'
    )
    (folder / "nightfix.toml").write_text('profile = "pytorch-cuda"\nbuild.command = []\n')
    commit_all(folder)
    return folder


def lab_project(folder: Path) -> Path:
    import lab

    repo = lab.make(folder, ["stale_xfail"]).repo
    (repo / "nightfix.toml").write_text("")
    return repo


def by_loop(repo: Path, tests: list[str], limit: float) -> list[str]:
    verdicts = []
    for test in tests:
        # With CI set, PyTorch wants packages for its XML reports.
        line = f". ./.env; unset CI; exec timeout {limit} python {FILE} {test.replace('::', '.')}"
        done = subprocess.run(["bash", "-c", line], cwd=repo, capture_output=True, text=True)
        ends = {0: "skipped" if "OK (skipped" in done.stderr else "passed", 1: "failed", 124: "timed-out"}
        verdicts.append(ends.get(done.returncode, "crashed"))
    return verdicts


def by_nightfix(repo: Path, tests: list[str]) -> list[str]:
    command = [str(BINARY), "test", "--json", *(f"{FILE}::{test}" for test in tests)]
    done = subprocess.run(command, cwd=repo, stdout=subprocess.PIPE)
    return [result["verdict"] for result in json.loads(done.stdout)["results"]]


def timed(action: Callable[[], list[str]]) -> tuple[float, list[str]]:
    start = time.perf_counter()
    verdicts = action()
    return time.perf_counter() - start, verdicts


def compare(repo: Path, device: str, count: int) -> None:
    (repo / FILE).write_text(SOURCE)
    kind = f"TestStartup{device.upper()}"
    variants = {"div": "div_no_rounding_mode"}
    tests = [f"{kind}::test_compare_cpu_{variants.get(name, name)}_{device}_float32" for name in OPERATORS[:count]]
    by_nightfix(repo, tests[:1])  # Builds, and leaves bytecode for both sides.
    ours, our_verdicts = timed(lambda: by_nightfix(repo, tests))
    loop, loop_verdicts = timed(lambda: by_loop(repo, tests, 600))
    print(f"{count} OpInfo tests on {device}, {len(os.sched_getaffinity(0))} cores:", end=" ")
    print(f"loop {loop:.1f} s, nightfix {ours:.1f} s, {loop / ours:.1f} times faster;", end=" ")
    print(f"{our_verdicts.count('passed')} passed", flush=True)

    with (repo / "nightfix.toml").open("a") as settings:
        settings.write(f"test.timeout = {HANG_SECONDS}\n")
    mixed = [f"{kind}::test_{name}_{device}" for name in ("fails", "faults", "skips", "crashes", "hangs", "passes")]
    our_verdicts += by_nightfix(repo, mixed)
    loop_verdicts += by_loop(repo, mixed, 2 * loop / count + HANG_SECONDS)
    if our_verdicts != loop_verdicts:
        sys.exit(f"the verdicts differ:\n{our_verdicts}\n{loop_verdicts}")
    print(f"all {len(loop_verdicts)} verdicts are the loop's, among them: {', '.join(loop_verdicts[count:])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda", action="store_true")
    with tempfile.TemporaryDirectory() as folder:
        if parser.parse_args().cuda:
            compare(installed_torch_project(Path(folder)), "cuda", 32)
        else:
            compare(lab_project(Path(folder)), "xpu", 16)


if __name__ == "__main__":
    main()
