"""Makes long git histories quickly, for the benchmarks of `triage` and `bisect`."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

Commit = tuple[str, dict[str, str]]


def git(root: Path, *arguments: str, stdin: str = "") -> str:
    return subprocess.run(["git", *arguments], cwd=root, input=stdin, capture_output=True, text=True, check=True).stdout


def make_history(root: Path, commits: Iterable[Commit]) -> list[str]:
    """Takes each commit's message and the files that it writes, in ASCII. Returns the hashes, oldest first."""
    stream = []
    for number, (message, files) in enumerate(commits):
        stream.append(f"commit refs/heads/main\ncommitter bench <> {1_700_000_000 + 600 * number} +0000\n")
        stream.append(f"data {len(message)}\n{message}\n")
        stream += [f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()]
    git(root, "init", "-q", "-b", "main")
    git(root, "fast-import", "--quiet", stdin="".join(stream))
    git(root, "reset", "-q", "--hard")
    return git(root, "rev-list", "--reverse", "HEAD").split()
