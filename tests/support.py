"""Drives the binary, and makes small git projects for it to work on."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

BINARY = Path(os.environ.get("NIGHTFIX_BINARY", Path(__file__).parents[1] / "build/nightfix")).resolve()


class Result:
    def __init__(self, done):
        self.status, self.out, self.err = done.returncode, done.stdout, done.stderr

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def outcomes(self):
        """Each failure's outcome, by the last part of its id."""
        return {failure["test"].split("::")[-1]: failure["outcome"] for failure in self.json["failures"]}

    def __repr__(self):
        return f"exit {self.status}\n{self.out}\n{self.err}"


class Nightfix:
    def __call__(self, *arguments, cwd=None, stdin="", env=None, status=None, timeout=900):
        """Runs one command. `env` adds to the environment, and `status` is asserted if given."""
        done = subprocess.run(
            [BINARY, *map(str, arguments)],
            cwd=cwd,
            input=stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        result = Result(done)
        assert status in (None, result.status), result
        return result


class Project:
    """A git work tree."""

    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, settings=""):
        """A repository with one commit, whose settings name this Python."""
        root.mkdir(parents=True)
        project = cls(root)
        project.git("init", "-q")
        project.commit(
            "Start",
            {
                "nightfix.toml": f"python = {json.dumps(sys.executable)}\n{textwrap.dedent(settings)}",
                ".gitignore": "__pycache__/\n.pytest_cache/\n/build/\n",
            },
        )
        return project

    def git(self, *arguments):
        done = subprocess.run(["git", *map(str, arguments)], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Texts are dedented, and None deletes."""
        for name, text in files.items():
            path = self.root / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(textwrap.dedent(text).lstrip("\n"))

    def read(self, name):
        return (self.root / name).read_text()

    def commit(self, message, files=None):
        self.write(files or {})
        if files:
            self.git("add", "--", *files)
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.head

    def configure(self, settings):
        """Commits more lines at the end of nightfix.toml."""
        return self.commit("Configure", {"nightfix.toml": self.read("nightfix.toml") + textwrap.dedent(settings)})

    def clone(self, root, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), root)
        return Project(root)

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    @property
    def branch(self):
        return self.git("branch", "--show-current")

    @property
    def changes(self):
        return self.git("status", "--porcelain")


def run_client(script, *arguments, stdin=""):
    """Runs a script of tests/clients/, whose packages ./dev installs, and gives the JSON that it prints."""
    argv = ["node", Path(__file__).parent / "clients" / script, *arguments]
    done = subprocess.run(argv, input=stdin, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
