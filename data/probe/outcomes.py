"""What both drivers share: choosing tests exactly, and telling nightfix what became of them."""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import re
import shutil
import sys
import traceback
import types
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from time import monotonic
from typing import Any

from . import device
from .channel import Channel

LONGEST_TEXT = 1 << 16
HARNESS_FOLDERS = (os.path.dirname(__file__), os.path.dirname(unittest.__file__), "/_pytest/", "/pluggy/", "<frozen ")
ASSERTIONS = {name: value for name, value in vars(unittest.TestCase).items() if name.startswith(("assert", "fail"))}


class Suite:
    """A loaded file. `tests` go by `Class::name`, in the order in which they run; `extra` only run when named."""

    def __init__(
        self,
        tests: dict[str, list[Any]],
        run: Callable[[list[tuple[str, Any]], Reporter], None],
        extra: dict[str, list[Any]] | None = None,
    ) -> None:
        self.listed = list(tests)
        self.tests = {**(extra or {}), **tests}
        self.run = run

    def select(self, selectors: list[str]) -> list[str]:
        """A selector is a test, a test without its parameters, a class, or empty for all. Never part of a name."""
        chosen: list[str] = []
        for selector in selectors:
            if selector in self.tests:
                chosen.append(selector)
            elif selector:
                chosen += [name for name in self.tests if name.startswith((selector + "::", selector + "["))]
            else:
                chosen += self.listed
        return list(dict.fromkeys(chosen))


def cut(text: str) -> str:
    half = LONGEST_TEXT // 2
    return text if len(text) <= LONGEST_TEXT else text[:half].rpartition("\n")[0] + "\n...\n" + text[-half:]


def keep_generated_source(message: str) -> None:
    """Inductor's tests delete the C++ that did not compile. A copy goes to `generated`, beside the probe's folder."""
    compiled = re.search(r"^(\S+\.cpp):\d+:\d+: error: ", message, re.MULTILINE)
    if compiled:
        folder = Path(__file__).parents[3] / "generated"
        with contextlib.suppress(OSError):
            folder.mkdir(exist_ok=True)
            shutil.copy(compiled[1], folder)


def describe(error: BaseException) -> dict[str, str]:
    """The exception as Python prints it, less the frames of the harness."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not any(part in frame.filename for part in HARNESS_FOLDERS)]
    lines = list(report.format_exception_only())
    # A SyntaxError's first lines only show the place.
    message = lines[-1] if isinstance(error, SyntaxError) else "".join(lines)
    keep_generated_source(message)
    return {"error": cut(message.strip()), "traceback": cut("".join(report.format()))}


def cells_of(function: Any) -> Iterator[tuple[Any, Any]]:
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):
            yield cell, cell.cell_contents


def wrappers_of(test: Any) -> list[types.FunctionType]:
    """The function and all that it wraps, with or without functools.wraps."""
    found: list[types.FunctionType] = []
    pending = [test]
    while pending:
        function = pending.pop()
        if type(function) is types.MethodType:
            pending.append(function.__func__)
        elif type(function) in (functools.partial, functools.partialmethod):
            pending += [function.func, *function.args]
        elif type(function) is types.FunctionType and function not in found:
            found.append(function)
            pending += [value for _, value in cells_of(function)]
            pending += [*(function.__defaults__ or ()), vars(function).get("__wrapped__")]
    return found


def skip_bodies_that_never_run() -> None:
    """A plain TestCase lets an `async def` or a generator pass without running a line of it."""

    def call(_test: unittest.TestCase, method: Callable[[], object]) -> None:
        result = method()
        if inspect.iscoroutine(result) or inspect.isgenerator(result) or inspect.isasyncgen(result):
            raise unittest.SkipTest("nothing awaits or iterates the test, so its body never ran")

    unittest.TestCase._callTestMethod = call  # type: ignore[attr-defined]


class Reporter:
    def __init__(self, channel: Channel, device_name: str, swallowers: str) -> None:
        skip_bodies_that_never_run()
        self.channel = channel
        self.device = device_name
        self.swallowers = re.compile(swallowers)
        self.test = ""
        self.started = 0.0
        self.has_failed = False
        self.swallowed: BaseException | None = None
        self.spied: list[tuple[Any, Any]] = []

    def start(self, test: str, function: Any) -> None:
        self.test, self.has_failed, self.swallowed = test, False, None
        for wrapper in wrappers_of(function):
            code = wrapper.__code__
            words = [getattr(code, "co_qualname", code.co_name), *(c for c in code.co_consts if isinstance(c, str))]
            if any(self.swallowers.search(word) for word in words):
                self.spy_inside(wrapper)
        self.channel.send("start", test=test)
        self.started = monotonic()

    def spy_inside(self, wrapper: types.FunctionType) -> None:
        """A marker such as expectedFailureXPU catches the test's exception and lets it count as a plain pass."""

        def spy_on(inner: Any) -> Any:
            @functools.wraps(inner)
            def spy(*arguments: Any, **keywords: Any) -> Any:
                try:
                    return inner(*arguments, **keywords)
                except BaseException as error:
                    self.swallowed = error
                    raise

            return spy

        wrapped = vars(wrapper).get("__wrapped__")
        for cell, value in cells_of(wrapper):
            if value is wrapped if wrapped else type(value) is types.FunctionType:
                self.spied.append((cell, value))
                cell.cell_contents = spy_on(value)

    def outcome(self, outcome: str, test: str = "", **details: str) -> None:
        """A test may have several: one for each subtest or phase."""
        if outcome == "passed" and self.swallowed is not None:
            outcome, details = "xfailed", describe(self.swallowed)
        self.has_failed |= outcome == "failed"
        self.channel.send("outcome", test=test or self.test, outcome=outcome, **details)

    def stop(self) -> bool:
        """Whether this process is fit for another test."""
        seconds = monotonic() - self.started
        while self.spied:
            cell, value = self.spied.pop()
            cell.cell_contents = value
        replaced = [name for name, value in ASSERTIONS.items() if vars(unittest.TestCase).get(name) is not value]
        fault = device.fault(self.device, self.has_failed) if self.device and "torch" in sys.modules else ""
        self.channel.send("stop", test=self.test, seconds=seconds, device_fault=fault, replaced=replaced)
        return not fault
