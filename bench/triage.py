"""How `triage` compares with a plain `git log --name-only` of a long history, and how its grouping scales."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench.history import Commit, make_history
from bench.logs import BINARY

COMMITS = 100_000
FILES = 50
DEFS = 10


def word(number: int) -> str:
    return "op" + "".join(chr(ord("a") + int(digit)) for digit in str(number))


def suite(file: int) -> str:
    defs = (f"    def test_{word(file + FILES * n)}(self):\n        pass\n" for n in range(DEFS))
    return "class TestOps:\n" + "".join(defs)


def long_history() -> Iterator[Commit]:
    yield "Start", {f"test/test_{word(file)}.py": suite(file) for file in range(FILES)}
    for number in range(1, COMMITS):
        name = word(number % 900)
        yield f"Change {name}", {f"src/{number % 30}/{name}.cpp": f"int {name}_kernel = {number};\n"}


def report(failures: int) -> str:
    """Each failure has an error of its own, which is the most work."""
    return "".join(
        f"FAILED test/test_{word(n % FILES)}.py::TestOps::test_{word(n)} - RuntimeError: {word(n)}_kernel broke\n"
        for n in range(failures)
    )


def seconds(folder: str, command: list[str], stdin: str = "") -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, input=stdin, capture_output=True, text=True, check=True)
    return time.perf_counter() - start


def main() -> None:
    triage = [str(BINARY), "triage", "-", "--json"]
    with tempfile.TemporaryDirectory() as folder:
        few, many = (seconds(folder, triage, report(count)) for count in (5_000, 50_000))
        print(f"50,000 failures, no checkout: {many:.2f} s, {many / few:.1f} times 5,000")
        first = make_history(Path(folder), long_history())[0]
        log = seconds(folder, ["git", "log", "--name-only"])
        for name, options in (("no last good commit", []), ("all in range", ["--since", first])):
            taken = seconds(folder, triage + options, report(FILES * DEFS))
            print(f"500 failures, {COMMITS:,} commits, {name}: {taken:.2f} s, {taken / log:.2f} of git log")


if __name__ == "__main__":
    main()
