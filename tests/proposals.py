"""Small checkouts shaped like PyTorch and torch-xpu-ops, and `propose` applied to them."""

import ast
import difflib
import subprocess
import textwrap
from xml.sax.saxutils import escape, quoteattr

from support import Nightfix, Project

OPS = "third_party/torch-xpu-ops"
PASSED = "Unexpected success"
NO_CUDA = "AssertionError: Torch not compiled with CUDA enabled"
HEADER = """\
import unittest

import torch
from torch.testing._internal.common_device_type import (
    dtypes,
    instantiate_device_type_tests,
)
from torch.testing._internal.common_utils import run_tests, TestCase
"""


def device_tests(body, options="allow_xpu=True", top=""):
    """A file with the one device-generic class TestFoo."""
    return (
        f"{HEADER}{textwrap.dedent(top)}\n\nclass TestFoo(TestCase):\n"
        + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
        + f"\n\n\ninstantiate_device_type_tests(TestFoo, globals(), {options})\nunittest.main()\n"
    )


def mismatch(absolute, relative, allowed=(1e-5, 1.3e-6)):
    return (
        "AssertionError: Tensor-likes are not close!\n\nMismatched elements: 1 / 20 (5.0%)\n"
        f"Greatest absolute difference: {absolute} at index (3,) (up to {allowed[0]} allowed)\n"
        f"Greatest relative difference: {relative} at index (3,) (up to {allowed[1]} allowed)"
    )


def as_pytorch(project, files, ops_files=None):
    project.commit("PyTorch", {"third_party/xpu.txt": "0" * 40, "torch/__init__.py": "", **files})
    if ops_files is not None:
        Project.create(project.root / OPS).commit("Operators", ops_files)
    return project


def as_ops(project, files):
    """torch-xpu-ops by itself."""
    project.commit("Operators", {"test/xpu/xpu_test_utils.py": "", **files})
    return project


def junit(failures):
    cases = []
    for test, error in failures.items():
        file, *owner, name = test.split("::")
        owner = ".".join([file.removesuffix(".py").replace("/", "."), *owner])
        cases.append(
            f"<testcase file={quoteattr(file)} classname={quoteattr(owner)} name={quoteattr(name)}>"
            f"<failure message={quoteattr(error)}>{escape(error)}</failure></testcase>"
        )
    return f"<testsuite>{''.join(cases)}</testsuite>"


class Proposal:
    """Runs `propose` and applies its diff. `changed` has each changed line, stripped, after its - or +."""

    def __init__(self, project, failures, *options):
        report = junit(failures) if isinstance(failures, dict) else failures
        self.json = Nightfix()("propose", "-", "--json", *options, cwd=project.root, stdin=report, status=0).json
        self.kinds = [candidate["kind"] for candidate in self.json["candidates"]]
        self.files = sorted({file for candidate in self.json["candidates"] for file in candidate["files"]})
        before = [project.read(file) for file in self.files]
        if self.files:
            subprocess.run(["git", "apply"], cwd=project.root, input=self.json["diff"].encode(), check=True)
        self.changed = []
        for file, old in zip(self.files, before, strict=True):
            if file.endswith(".py"):
                ast.parse((project.root / file).read_bytes())
            lines = list(difflib.unified_diff(old.splitlines(), project.read(file).splitlines(), n=0))[2:]
            self.changed += [line[0] + line[1:].strip() for line in lines if line[0] != "@"]
        self.added = " ".join(line[1:] for line in self.changed if line[0] == "+")
