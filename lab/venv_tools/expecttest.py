"""As much of the expecttest package as PyTorch's test framework needs. It never rewrites a test."""

import os
import unittest

ACCEPT = bool(os.environ.get("EXPECTTEST_ACCEPT"))


class TestCase(unittest.TestCase):
    def assertExpectedInline(self, actual: str, expect: str, skip: int = 0) -> None:
        advice = "To accept the new output, re-run test with envvar EXPECTTEST_ACCEPT=1"
        self.assertMultiLineEqual(expect, actual, advice)
