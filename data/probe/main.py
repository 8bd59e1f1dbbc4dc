"""Takes nightfix's commands. A server imports, checks and forks; each of its copies loads, selects and runs."""

from __future__ import annotations

import atexit
import contextlib
import gc
import importlib
import importlib.util
import io
import os
import resource
import runpy
import sys
import unittest
from typing import Any, NoReturn

from . import device, forking, unittest_driver
from .channel import Channel
from .outcomes import Reporter, Suite, describe


class Probe:
    def __init__(self, channel: Channel, root: str, device_name: str) -> None:
        self.channel = channel
        self.root = root
        self.device = device_name
        self.origin = forking.Origin()
        self.changed_variables: list[str] = []
        self.reported_names: set[str] = set()
        self.suite: Suite
        self.selected: list[str] = []

    def serve(self) -> NoReturn:
        while True:
            command = self.channel.receive()
            getattr(self, "do_" + command.pop("do"))(**command)

    def do_import(self, module: str, path: list[str], is_optional: bool) -> None:
        sys.path[:0] = path
        gc.disable()
        if not is_optional or importlib.util.find_spec(module):
            importlib.import_module(module)
        # Otherwise the collector would write to every shared page in every copy.
        gc.freeze()
        gc.enable()
        for folder in path:
            sys.path.remove(folder)
        names = {name.rpartition(".")[2] for name in sys.modules} - self.reported_names
        self.reported_names |= names
        self.channel.send("imported", obstacle=self.origin.obstacle_to_forking(), names=list(names))

    def do_check(self) -> None:
        """Tries the device in a copy, which also shows that copies can use it."""

        def check() -> None:
            fault = device.fault(self.device)
            facts = {"fault": fault, "count": device.count(self.device), "is_hardware": device.is_open()}
            Channel(self.channel.socket.detach()).send("checked", **facts)

        if forking.in_a_copy(check) != 0:
            self.channel.send("checked", fault="a small kernel crashed", count=0, is_hardware=True)

    def do_fork(self) -> None:
        channel, output = self.channel.descriptors[:2]
        del self.channel.descriptors[:2]
        with self.origin.randomness_of_a_new_process():
            is_child = forking.fork_watched(channel, output, self.channel)
        if is_child:
            self.channel = Channel(channel)
            # What the imports left to do at exit concerns things that the other copies still use.
            atexit._clear()

    def do_load(self, driver: str, file: str, folder: str, path: list[str], package: str) -> NoReturn:
        """Runs the file up to where its tests would start, and takes further commands from there."""

        def on_loaded(suite: Suite) -> NoReturn:
            end_watch()
            self.suite = suite
            self.serve()

        os.chdir(folder)
        os.environ["PWD"] = folder
        sys.path[:0] = path
        sys.argv[:] = [file]
        importlib.invalidate_caches()
        end_watch = forking.watch_environment(self.root, self.changed_variables)
        try:
            if driver == "pytest":
                importlib.import_module(".pytest_driver", __package__).load(file, on_loaded)
            elif driver == "script":
                unittest_driver.load_script(file, package, on_loaded)
            else:
                unittest_driver.load_module(file, package, on_loaded)
            raise SystemExit
        except SystemExit as stop:
            reason = f"the file ends without running any test (exit status {stop.code or 0}); is a requirement missing?"
            details = {"outcome": "not-found", "error": reason}
        except unittest.SkipTest as skip:
            details = {"outcome": "skipped", "error": str(skip)}
        except BaseException as error:
            details = {"outcome": "failed", **describe(error)}
        has_driver = driver != "pytest" or "pytest" in sys.modules
        self.channel.send("unloaded", has_driver=has_driver, **details, **self.facts())
        self.finish()

    def do_script(self, file: str, given: str) -> NoReturn:
        """Runs a program with that text as its standard input, and sends what it printed if it ends well."""
        sys.stdin = io.StringIO(given)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            runpy.run_path(file, run_name="__main__")
        self.channel.send("printed", text=printed.getvalue())
        self.finish()

    def do_select(self, selectors: list[str]) -> None:
        self.selected = self.suite.select(selectors)
        device.finish_start_up(self.device)
        kib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        self.channel.send("selected", tests=self.selected, kib=kib, **self.facts())

    def do_run(self, count: int, swallowers: str) -> NoReturn:
        gc.unfreeze()
        reporter = Reporter(self.channel, self.device, swallowers)
        self.suite.run([(name, test) for name in self.selected[:count] for test in self.suite.tests[name]], reporter)
        self.channel.send("facts", **self.facts())
        self.finish()

    def facts(self) -> dict[str, Any]:
        torch = getattr(sys.modules.get("torch"), "__file__", None)
        return {"changed_variables": self.changed_variables, "torch": torch or ""}

    def finish(self) -> NoReturn:
        atexit._run_exitfuncs()
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        self.channel.send("done")
        os._exit(0)


def main() -> NoReturn:
    """The first process only holds the session together, until nightfix closes its standard input."""
    descriptor, device_name = int(sys.argv[2]), sys.argv[3]
    sys.argv[:] = [""]
    del sys.path[0]
    # The test file will run in this very module, to which PyTorch keeps a reference.
    for name in ("sys", "main"):
        delattr(sys.modules["__main__"], name)
    if forking.fork_watched(descriptor, os.dup(1), None):
        Probe(Channel(descriptor), os.getcwd(), device_name).serve()
    os.read(0, 1)
    os._exit(0)
