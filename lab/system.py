"""Processes, files and the cache."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("NIGHTFIX_CACHE", Path.home() / ".cache/nightfix-dev")) / "lab"
AUTHOR = "PyTorch Lab"
ADDRESS = "lab@example.com"


class LabError(Exception):
    """A lab cannot be made; the message says why."""


def output_of(*command: str | Path, cwd: Path, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, input=stdin, env=env, capture_output=True, check=False)
    if done.returncode != 0:
        raise LabError(f"{' '.join(map(str, command))} failed in {cwd}:\n{(done.stdout + done.stderr).decode()}")
    return done.stdout.decode().strip()


def git(repository: Path, *arguments: str | Path, stdin: bytes = b"") -> str:
    """Runs git without the user's configuration, so that hashes are the same on every machine."""
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return output_of("git", *arguments, cwd=repository, stdin=stdin, env=env)


def write(path: Path, text: str, *, executable: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    if executable:
        path.chmod(0o755)


def cached(kind: str, ingredients: list[str], fill: Callable[[Path], None]) -> Path:
    """The folder that `fill` makes from `ingredients`. Of several processes that ask at once, one makes it."""
    folder = CACHE / f"{kind}-{hashlib.sha256(repr(ingredients).encode()).hexdigest()[:16]}"
    complete = folder / "complete"
    CACHE.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            complete.touch()
    return folder
