"""Lifts every XPU marker in PyTorch's testing package, and times one proposal in its OpInfo table against `ast`.

NIGHTFIX_OPS may name a checkout of torch-xpu-ops, whose tests are then covered too.
"""

import ast
import importlib.util
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

BINARY = Path(__file__).parents[1] / "build/nightfix"
TESTING = "torch/testing/_internal"
TABLE = f"{TESTING}/common_methods_invocations.py"
TEST_FILE = """\
class TestCommon(TestCase):
    @ops(op_db)
    def test_out(self, device, dtype, op): pass
instantiate_device_type_tests(TestCommon, globals(), allow_xpu=True)
"""
ENTRY = "\nop_db += [OpInfo('timed', skips=(DecorateInfo(unittest.expectedFailure, device_type='xpu'),))]\n"


def output_of(folder: Path, *command: str | Path, given: str = "") -> str:
    return subprocess.run(command, cwd=folder, input=given, capture_output=True, text=True, check=True).stdout


def after_removal(text: str, diff: str) -> str:
    lines = text.splitlines(keepends=True)
    for start, hunk in reversed(re.findall(r"(?m)^@@ -(\d+).*\n((?:[-+ ].*\n)+)", diff)):
        rows = hunk.splitlines(keepends=True)
        old, new = ([row[1:] for row in rows if row[0] != other] for other in "+-")
        lines[int(start) - 1 : int(start) - 1 + len(old)] = new
    return "".join(lines)


def lift_all(checkout: Path, folder: str) -> None:
    markers = json.loads(output_of(checkout, BINARY, "sweep", folder, "--dry-run", "--json"))["markers"]
    counts: Counter[str] = Counter()
    for marker in markers:
        if not marker["removal"]:
            counts["refused"] += 1
            print(f"  refused {marker['file']}:{marker['line']}: {marker['reason']}")
            continue
        ast.parse(after_removal((checkout / marker["file"]).read_text(), marker["removal"]))
        counts["compile"] += 1
    print(f"{folder}: of {len(markers)} removals, {counts['compile']} compile and {counts['refused']} are refused")


def time_proposal(checkout: Path) -> None:
    start = time.perf_counter()
    diff = output_of(
        checkout,
        BINARY,
        "propose",
        "-",
        given="FAILED test/test_ops.py::TestCommonXPU::test_out_timed_xpu_float32 - Unexpected success\n",
    )
    ours = time.perf_counter() - start
    if "'timed'" not in diff:
        raise SystemExit("propose gave no edit")
    start = time.perf_counter()
    ast.parse((checkout / TABLE).read_text())
    baseline = time.perf_counter() - start
    print(f"one proposal in the OpInfo table: {ours:.2f} s, {ours / baseline:.1f} times ast.parse of that file alone")


def main() -> None:
    # The sources that it parses have escapes of their own that Python warns of.
    warnings.simplefilter("ignore", SyntaxWarning)
    torch = importlib.util.find_spec("torch")
    if not torch or not torch.origin:
        raise SystemExit("This Python has no PyTorch.")
    with tempfile.TemporaryDirectory() as folder:
        checkout = Path(folder)
        shutil.copytree(
            Path(torch.origin).parents[1] / TESTING, checkout / TESTING, ignore=shutil.ignore_patterns("*.pyc")
        )
        (checkout / "test").mkdir()
        (checkout / "test/test_ops.py").write_text(TEST_FILE)
        output_of(checkout, "git", "init", "-q")
        output_of(checkout, "git", "add", ".")
        lift_all(checkout, TESTING)
        with (checkout / TABLE).open("a") as table:
            table.write(ENTRY)
        time_proposal(checkout)
    if ops := os.environ.get("NIGHTFIX_OPS"):
        lift_all(Path(ops), "test")


if __name__ == "__main__":
    main()
