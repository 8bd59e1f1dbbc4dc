"""The builds of `nightfix bisect` against those of the real `git bisect`, and then the search alone, in simulation.

NIGHTFIX_BENCH_HISTORIES sets the number of real histories (default 10).
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.history import Commit, git, make_history
from bench.logs import BINARY

NAMES = ["lerp", "clamp", "gather", "cumsum", "softmax", "topk", "scatter", "erfinv", "unfold", "histc"]
# A test fails once any source holds its number, so a culprit need not touch the file of the test's name.
SUITE = """import pathlib
import unittest


def check(case, number):
    case.assertFalse(any(f"fault = {number}" in file.read_text() for file in pathlib.Path("src").iterdir()))


class TestOps(unittest.TestCase):
""" + "".join(f"    def test_{name}(self):\n        check(self, {number})\n" for number, name in enumerate(NAMES))
SETTINGS = f'python = {json.dumps(sys.executable)}\n[build]\ncommand = ["true"]\n'


def seeded_history(seed: int) -> tuple[list[Commit], dict[int, int]]:
    """The commits, and each failing test's culprit. Each test has three decoys, one of them in its own kernel."""
    chance = random.Random(seed)
    count = chance.randint(64, 128)
    places = chance.sample(range(1, count + 1), count)
    edits = {place: (f"Work on part {place % 17}", f"src/part{place % 17}.cpp", f"step = {place}") for place in places}
    culprits = {number: places.pop() for number in chance.sample(range(len(NAMES)), chance.randint(3, 5))}
    for number, place in culprits.items():
        name = NAMES[number]
        subject, path, _ = edits[place]
        if chance.random() >= 0.2:
            subject, path = chance.choice([f"Speed up {name}", subject]), f"src/{name}.cpp"
        edits[place] = (subject, path, f"fault = {number}")
        edits[places.pop()] = (f"Document {name}", f"docs/{name}.md", name)
        edits[places.pop()] = (f"Prepare for {name}", "src/part0.cpp", "ready = 1")
        edits[places.pop()] = ("Tidy up", f"src/{name}.cpp", "tidy = 1")
    files = {f"src/{name}.cpp": "" for name in NAMES}
    commits = [("Start", {**files, "test_ops.py": SUITE, "nightfix.toml": SETTINGS, ".gitignore": "__pycache__\n"})]
    for _, (subject, path, line) in sorted(edits.items()):
        files[path] = files.get(path, "") + line + "\n"
        commits.append((subject, {path: files[path]}))
    return commits, culprits


def built_by_git_bisect(root: Path, hashes: list[str], number: int) -> list[str]:
    log = root / f".git/built-{number}"
    git(root, "bisect", "start", hashes[-1], hashes[0])
    git(root, "bisect", "run", "sh", "-c", f'git rev-parse HEAD >> "$0"; ! grep -rq "fault = {number}" src', str(log))
    git(root, "bisect", "reset")
    return log.read_text().split()


def main() -> None:
    histories = int(os.environ.get("NIGHTFIX_BENCH_HISTORIES", "10"))
    ours = theirs = cached = 0
    for seed in range(histories):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            commits, culprits = seeded_history(seed)
            hashes = make_history(root, commits)
            built = [commit for number in culprits for commit in built_by_git_bisect(root, hashes, number)]
            tests = [f"test_ops.py::TestOps::test_{NAMES[number]}" for number in culprits]
            command = [str(BINARY), "bisect", "--json", "--good", hashes[0], "--bad", hashes[-1], *tests]
            found = json.loads(subprocess.run(command, cwd=root, capture_output=True, check=True).stdout)
            if [each["commit"] for each in found["culprits"]] != [hashes[place] for place in culprits.values()]:
                sys.exit(f"history {seed}: wrong culprits")
            ours, theirs, cached = ours + found["builds"], theirs + len(built), cached + len(set(built))
    print(
        f"{histories} real histories: {ours / histories:.1f} builds, {ours / theirs:.2f} of git bisect, "
        f"{ours / cached:.2f} of it cached",
        flush=True,
    )
    subprocess.run(["cmake", "--build", BINARY.parent, "-t", "search_simulation"], capture_output=True, check=True)
    subprocess.run([BINARY.parent / "search_simulation"], check=True)


if __name__ == "__main__":
    main()
