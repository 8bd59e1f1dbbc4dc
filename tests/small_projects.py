"""Projects that build and test in a fraction of a second, for tests of the whole procedure."""

import json
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from support import Project

CALC = """
    def add(a, b):
        return a + b


    def halve(a):
        return a / 3
"""

CALC_TESTS = """
    import unittest

    from calc import add, halve


    class TestCalc(unittest.TestCase):
        def test_zero(self):
            self.assertEqual(add(0, 0), 0)

        @unittest.expectedFailure
        def test_add(self):
            self.assertEqual(add(1, 2), 3)

        def test_halve(self):
            self.assertEqual(halve(6), 2 + 1)


    if __name__ == "__main__":
        unittest.main()
"""

STALE = "FAILED test_calc.py::TestCalc::test_add - Unexpected success"
WRONG = "FAILED test_calc.py::TestCalc::test_halve - AssertionError: 2.0 != 3"


def add_calc(project):
    """A stale expected failure in test_add, and a real bug behind test_halve."""
    return project.commit("Add calc", {"calc.py": CALC, "test_calc.py": CALC_TESTS})


def write_report(project, *lines, commit=None, more=""):
    path = project.root.parent / "report.txt"
    head = "Nightly run of 2026-03-04\nDate: 2026-03-04\n" + (f"Commit: {commit}\n" if commit else "") + more
    path.write_text(head + "\n" + "\n".join(lines) + "\n")
    return path


def script_setting(project, table, code):
    """Makes Python code outside the checkout the command of `[table]`. Returns the script."""
    script = project.root.parent / f"{table}.py"
    script.write_text(textwrap.dedent(code))
    project.configure(f"[{table}]\ncommand = {json.dumps([sys.executable, '-S', str(script)])}\n")
    return script


# Like PyTorch's, this build clones the nested repository, checks out the pin, and goes by modification times.
BUILD = """
    import os, shutil, subprocess

    def git(*arguments):
        subprocess.run(["git", *arguments], check=True)

    with open("../builds", "a") as counter:
        counter.write("started\\n")
    if not os.path.exists("ops/.git"):
        git("clone", "-q", "../ops-origin", "ops")
    pin = open("ops.txt").read().strip()
    if subprocess.check_output(["git", "-C", "ops", "rev-parse", "HEAD"], text=True).strip() != pin:
        git("-C", "ops", "checkout", "-q", pin)
    source = open("ops/kernel.py").read()
    compile(source, "ops/kernel.py", "exec")
    os.makedirs("build", exist_ok=True)
    if not os.path.exists("build/kernel.py") or os.path.getmtime("build/kernel.py") < os.path.getmtime("ops/kernel.py"):
        shutil.copy("ops/kernel.py", "build/partial")
        os.replace("build/partial", "build/kernel.py")
"""

KERNEL_TESTS = """
    import runpy
    import unittest


    class TestKernel(unittest.TestCase):
        def test_double(self):
            self.assertEqual(runpy.run_path("build/kernel.py")["double"](4), 8)
"""

WRONG_KERNEL = "FAILED test_kernel.py::TestKernel::test_double - AssertionError: 12 != 8"
MEND_KERNEL = "open('ops/kernel.py', 'w').write('def double(x):\\n    return 2 * x\\n')"


@dataclass
class Pinned:
    """A checkout with an origin, whose build makes a nested repository at a pinned commit."""

    project: Project
    origin: Project
    ops_origin: Project

    @classmethod
    def create(cls, folder: Path, settings=""):
        ops = Project(folder / "ops-origin")
        ops.root.mkdir(parents=True)
        ops.git("init", "-q")
        pin = ops.commit("Add double", {"kernel.py": "def double(x):\n    return 3 * x\n"})
        origin = Project.create(
            folder / "origin",
            '[search]\nbuilds = 0\n[nested]\npath = "ops"\npin = "ops.txt"\n'
            '[build]\ncommand = ["{python}", "-S", "build.py"]\nunaffected_by = ["test_*.py"]\n' + settings,
        )
        add_calc(origin)
        origin.commit("Add the kernel", {"build.py": BUILD, "ops.txt": pin + "\n", "test_kernel.py": KERNEL_TESTS})
        return cls(origin.clone(folder / "checkout"), origin, ops)

    @property
    def ops(self):
        return Project(self.project.root / "ops")

    @property
    def builds(self):
        counter = self.project.root.parent / "builds"
        return len(counter.read_text().splitlines()) if counter.exists() else 0
