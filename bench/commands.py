"""Each command's latency at a shell and through MCP, against an empty Python program: the floor of any Python tool."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from bench.logs import BINARY

TESTS = """import unittest


class TestA(unittest.TestCase):
    @unittest.expectedFailure
    def test_stale(self):
        self.assertEqual(1, 1)

    def test_wrong(self):
        self.assertEqual(1, 2)
"""
IDENTITY = {f"GIT_{who}_{what}": "bench@localhost" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def milliseconds(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def figure(time_taken: float, baseline: float) -> str:
    return f"{time_taken:7.1f} ms {time_taken / baseline:5.1f} x"


def make_night(folder: Path, failures: int) -> Path:
    """A project and a report: one stale marker, one wrong result, and the rest in a file that is gone."""
    (folder / "test_a.py").write_text(TESTS)
    (folder / "nightfix.toml").write_text(f"python = {json.dumps(sys.executable)}\n")
    for arguments in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True)
    lines = ["a.py::TestA::test_stale - Unexpected success", "a.py::TestA::test_wrong - AssertionError: 1 != 2"]
    lines += [
        f"old.py::TestOld::test_{number} - KeyError: 'key{number % 50}'" for number in range(failures - len(lines))
    ]
    report = folder / ".git/report.txt"
    report.write_text("".join(f"FAILED test_{line}\n" for line in lines))
    return report


def at_shell(folder: Path, name: str, arguments: dict[str, list[str]]) -> None:
    done = subprocess.run([BINARY, name, "--json", *sum(arguments.values(), [])], cwd=folder, capture_output=True)
    assert done.returncode < 2, done.stderr


def through_mcp(server: "subprocess.Popen[bytes]", name: str, arguments: dict[str, list[str]]) -> None:
    assert server.stdin and server.stdout
    call = {"id": 1, "method": "tools/call", "params": {"name": name, "arguments": {**arguments, "wait_seconds": 600}}}
    server.stdin.write(json.dumps(call).encode() + b"\n")
    server.stdin.flush()
    assert b'"isError":false' in server.stdout.readline()


def measure_night(failures: int, repeats: int, baseline: float) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        report = {"reports": [str(make_night(folder, failures))]}
        first_run = milliseconds(partial(at_shell, folder, "run", report), 1)
        print(f"\n{failures} failures; the first run takes {first_run:.0f} ms ({first_run / baseline:.1f} x)")
        calls = {
            "parse": report,
            "triage": report,
            "propose": report,
            "test": {"tests": ["test_a.py::TestA::test_wrong"]},
        }
        with subprocess.Popen([BINARY, "mcp"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            for name in [*calls, "config", "doctor", "build", "status", "brief", "export"]:
                shell = milliseconds(partial(at_shell, folder, name, calls.get(name, {})), repeats)
                mcp = milliseconds(partial(through_mcp, server, name, calls.get(name, {})), repeats)
                print(f"{name:<8} shell {figure(shell, baseline)}   MCP {figure(mcp, baseline)}")


def main() -> None:
    os.environ.update(IDENTITY)
    baseline = milliseconds(partial(subprocess.run, [sys.executable, "-c", ""]), 15)
    start = milliseconds(partial(at_shell, Path(), "version", {}), 15)
    print(f"python -c '': {baseline:.1f} ms; nightfix version: {start:.1f} ms ({start / baseline:.2f} x)")
    measure_night(2, 7, baseline)
    measure_night(5000, 3, baseline)


if __name__ == "__main__":
    main()
