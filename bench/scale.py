"""How `run` scales with the number of failures, each of which it reproduces in a process of its own."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.startup import BINARY, commit_all

TESTS_PER_FILE = 50
CAUSES = ["no kernel for this layout", "the index is out of range", "shapes cannot be multiplied", "unknown backend"]


def make_night(folder: Path, failures: int) -> Path:
    repo = folder / "repo"
    repo.mkdir()
    (repo / "nightfix.toml").write_text(f"python = {json.dumps(sys.executable)}\n")
    (repo / ".gitignore").write_text("__pycache__/\n")
    lines = []
    for file in range(failures // TESTS_PER_FILE):
        cause = CAUSES[file % len(CAUSES)]
        source = "import unittest\n\n\nclass T(unittest.TestCase):\n"
        for test in range(TESTS_PER_FILE):
            source += f"    def test_{test}(self):\n        raise RuntimeError({cause!r})\n\n"
            lines.append(f"FAILED test_{file}.py::T::test_{test} - RuntimeError: {cause}\n")
        (repo / f"test_{file}.py").write_text(source)
    commit_all(repo)
    (folder / "report.txt").write_text("".join(lines))
    return repo


def measure(failures: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        repo = make_night(Path(folder), failures)
        command = ["/usr/bin/time", "-f", "%M", str(BINARY), "run", "--json", "../report.txt"]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=repo, capture_output=True, text=True)
        seconds = time.perf_counter() - start
    outcomes = [failure["outcome"] for failure in json.loads(done.stdout).get("failures", [])]
    if outcomes != ["unfixed"] * failures:
        sys.exit(f"not every failure was reproduced:\n{done.stderr[-2000:]}")
    print(f"{failures:>5} failures {seconds:6.1f} s {int(done.stderr.split()[-1]) / 1024:5.0f} MiB", flush=True)
    return seconds


def main() -> None:
    small, large = measure(1000), measure(5000)
    print(f"5 times the failures take {large / small:.1f} times as long")


if __name__ == "__main__":
    main()
