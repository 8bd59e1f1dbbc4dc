"""Loads and runs unittest files."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import os
import sys
import types
import unittest
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from .outcomes import Reporter, Suite, describe


def load_script(file: str, package: str, on_loaded: Callable[[Suite], NoReturn]) -> None:
    """As `python file`, so that whatever stands under `if __name__ == "__main__"` has its say."""
    module = sys.modules["__main__"]
    originals = unittest.TestProgram.runTests, unittest.TextTestRunner.run

    def hook(run_tests: Any, run: Any) -> None:
        unittest.TestProgram.runTests = run_tests  # type: ignore[method-assign]
        unittest.TextTestRunner.run = run  # type: ignore[method-assign]

    def take_over(tests: Any) -> NoReturn:
        hook(*originals)
        on_loaded(suite_of(tests, module))

    hook(lambda program: take_over(program.test), lambda runner, tests: take_over(tests))
    loader = importlib.machinery.SourceFileLoader("__main__", file)
    vars(module).update(__file__=file, __package__=package or None, __loader__=loader)
    exec(compile(loader.get_data(file), file, "exec", dont_inherit=True), vars(module))


def load_module(file: str, package: str, on_loaded: Callable[[Suite], NoReturn]) -> None:
    name = os.path.splitext(os.path.basename(file))[0]
    if package:
        importlib.import_module(package)
        name = f"{package}.{name}"
    loader = importlib.machinery.SourceFileLoader(name, file)
    spec: Any = importlib.util.spec_from_file_location(name, file, loader=loader)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    exec(compile(loader.get_data(file), file, "exec", dont_inherit=True), vars(module))
    on_loaded(suite_of(unittest.defaultTestLoader.loadTestsFromModule(module), module))


def flattened(tests: Any) -> Iterator[unittest.TestCase]:
    if isinstance(tests, unittest.TestCase):
        yield tests
    else:
        for test in tests:
            yield from flattened(test)


def suite_of(tests: Any, module: types.ModuleType) -> Suite:
    # pytest names a class by its variable and unittest by its __name__; a report may come from either.
    variables: dict[type, list[str]] = {}
    for variable, value in vars(module).items():
        if issubclass(type(value), type):
            variables.setdefault(value, []).append(variable)
    named: dict[str, list[Any]] = {}
    aliases: dict[str, list[Any]] = {}
    for test in flattened(tests):
        kind = type(test)
        if kind.__module__ == "unittest.loader":
            # The loader's stand-in for what it could not load is no test.
            raise getattr(test, "_exception", unittest.SkipTest(str(test)))
        first, *others = dict.fromkeys([*variables.get(kind, ()), kind.__name__])
        same = named.setdefault(f"{first}::{test._testMethodName}", [])
        if test not in same:
            same.append(test)
            for other in others:
                aliases.setdefault(f"{other}::{test._testMethodName}", []).append(test)
    return Suite(named, run, aliases)


def run(tests: list[tuple[str, Any]], reporter: Reporter) -> None:
    names = {id(test): name for name, test in tests}
    waiting = {id(test): test for _, test in tests}

    class Result(unittest.TextTestResult):
        def startTest(self, test: Any) -> None:
            super().startTest(test)
            waiting.pop(id(test), None)
            reporter.start(names.get(id(test), reporter.test), getattr(test, test._testMethodName, None))

        def stopTest(self, test: Any) -> None:
            super().stopTest(test)
            if not reporter.stop():
                self.stop()

        def note(self, test: Any, outcome: str, **details: str) -> None:
            if isinstance(test, unittest.TestCase):
                reporter.outcome(outcome, names.get(id(test), ""), **details)
            elif not str(test).startswith("setUp"):
                reporter.outcome(outcome, **details)
            else:
                # "setUpClass (module.Class)" or "setUpModule (module)" speaks for the tests that it kept from starting.
                for key, blocked in waiting.items():
                    kind = type(blocked)
                    if str(test).endswith((f"({kind.__module__})", f"({kind.__module__}.{kind.__qualname__})")):
                        reporter.outcome(outcome, names[key], **details)

        def addSuccess(self, test: Any) -> None:
            super().addSuccess(test)
            self.note(test, "passed")

        def addError(self, test: Any, err: Any) -> None:
            super().addError(test, err)
            self.note(test, "failed", **describe(err[1]))

        def addFailure(self, test: Any, err: Any) -> None:
            super().addFailure(test, err)
            self.note(test, "failed", **describe(err[1]))

        def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
            super().addSubTest(test, subtest, err)
            if err:
                self.note(test, "failed", **describe(err[1]))

        def addSkip(self, test: Any, reason: str) -> None:
            super().addSkip(test, reason)
            self.note(test, "skipped", error=str(reason))

        def addExpectedFailure(self, test: Any, err: Any) -> None:
            super().addExpectedFailure(test, err)
            self.note(test, "xfailed", **describe(err[1]))

        def addUnexpectedSuccess(self, test: Any) -> None:
            super().addUnexpectedSuccess(test)
            self.note(test, "unexpected-success", error="Unexpected success")

    runner = unittest.TextTestRunner(verbosity=2, warnings=None if sys.warnoptions else "default")
    runner.resultclass = Result  # type: ignore[assignment]
    runner.run(unittest.TestSuite(test for _, test in tests))
