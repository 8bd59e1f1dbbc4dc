"""Loads and runs a file with the project's own pytest, plugins and conftest.py."""

from __future__ import annotations

import os
import tempfile
import unittest
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import pytest

from .outcomes import Reporter, Suite, cut, describe


def load(file: str, on_loaded: Callable[[Suite], NoReturn]) -> None:
    plugin = Plugin(on_loaded)
    cache = os.path.join(tempfile.gettempdir(), "pytest-cache")
    # With --capture=sys, what native code prints before a crash reaches the log.
    status = pytest.main([file, "--capture=sys", "--color=no", "-o", f"cache_dir={cache}"], plugins=[plugin])
    raise plugin.load_error or RuntimeError(f"pytest stopped before running any test, with exit status {int(status)}")


def by_name(items: list[Any]) -> dict[str, list[Any]]:
    named: dict[str, list[Any]] = {}
    for item in items:
        classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
        named.setdefault("::".join([*classes, item.name]), []).append(item)
    return named


def cause_of(error: BaseException) -> BaseException:
    """pytest wraps what went wrong in an import."""
    is_wrapper = type(error).__name__ in ("CollectError", "ConftestImportFailure")
    return error.__cause__ if is_wrapper and error.__cause__ else error


class Plugin:
    def __init__(self, on_loaded: Callable[[Suite], NoReturn]) -> None:
        self.on_loaded = on_loaded
        self.load_error: BaseException | None = None
        self.deselected: list[Any] = []
        self.details: dict[str, str] = {}
        self.reporter: Reporter

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Iterator[None]:
        outcome: Any = yield
        if outcome.excinfo:
            self.load_error = cause_of(outcome.excinfo[1])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config: Any) -> Iterator[None]:
        # The project's options must not move tests to other processes, rerun them, or leave some out.
        vars(config.option).update(numprocesses=0, dist="no", forked=False, reruns=0, lf=False, stepwise=False)
        yield

    def pytest_deselected(self, items: list[Any]) -> None:
        self.deselected += items

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            self.load_error = cause_of(call.excinfo.value)

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped and "::" not in report.nodeid:
            self.load_error = unittest.SkipTest(report.longrepr[-1])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool:
        if self.load_error:
            return True
        self.on_loaded(Suite(by_name(session.items), self.run, by_name(self.deselected)))

    def run(self, tests: list[tuple[str, Any]], reporter: Reporter) -> None:
        self.reporter = reporter
        following = [item for _, item in tests[1:]] + [None]
        for index, (name, item) in enumerate(tests):
            reporter.start(name, getattr(item, "obj", None))
            try:
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following[index])
            except BaseException as error:  # pytest.exit() and the like
                reporter.outcome("failed", **describe(error))
                reporter.stop()
                return
            if not reporter.stop():
                return

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Iterator[None]:
        yield
        self.details = describe(call.excinfo.value) if call.excinfo else {}

    def pytest_runtest_logreport(self, report: Any) -> None:
        details = self.details or {"error": cut(report.longreprtext)}
        if hasattr(report, "wasxfail") and report.passed:
            self.reporter.outcome("unexpected-success", error=f"[XPASS] {report.wasxfail}".strip())
        elif hasattr(report, "wasxfail") and report.skipped:
            self.reporter.outcome("xfailed", **details)
        elif report.skipped:
            self.reporter.outcome("skipped", error=str(report.longrepr[-1]).removeprefix("Skipped: "))
        elif not report.passed:
            self.reporter.outcome("failed", **details)
            print("\n" + report.longreprtext, *(f"{title}\n{text}" for title, text in report.sections), sep="\n")
        elif report.when == "call":
            self.reporter.outcome("passed")
