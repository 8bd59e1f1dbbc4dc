"""Makes a lab, and lets a test work in it as a person would."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lab.base import Base, shared_base
from lab.environment import make_venv, write_env_file
from lab.history import History, write_history
from lab.report import nightly_email
from lab.scenario import OPS, Scenario
from lab.scenarios import load
from lab.system import ADDRESS, AUTHOR, LabError, cached, git

BUILD = "pip install -e . -v --no-build-isolation"


@dataclass(frozen=True)
class Lab:
    folder: Path
    scenarios: Sequence[Scenario]
    history: History

    @property
    def repo(self) -> Path:
        return self.folder / "pytorch"

    @property
    def ops(self) -> Path:
        return self.repo / OPS

    @property
    def expected(self) -> dict[str, Scenario]:
        """Each failing test, with the scenario that states its category and outcome."""
        return {test: scenario for scenario in self.scenarios for test in scenario.failing}

    @cached_property
    def report(self) -> Path:
        """The night's email. The tests are really run, the first time that any lab has this history."""
        ingredients = [self.history.reported, *self.expected, Path(__file__).with_name("report.py").read_text()]
        made = cached("report", ingredients, self._run_nightly)
        return Path(shutil.copy(made / "report.eml", self.folder))

    def shell(self, script: str) -> subprocess.CompletedProcess[str]:
        """Runs bash in the checkout with `.env` sourced. Both output streams are in `stdout`."""
        env = {name: value for name, value in os.environ.items() if name in ("PATH", "HOME", "LANG", "TMPDIR")}
        command = ["bash", "-c", f"source .env\n{script}"]
        return subprocess.run(
            command, cwd=self.repo, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        )

    def check(self, script: str) -> str:
        """As `shell`, for a script that must succeed."""
        done = self.shell(script)
        if done.returncode != 0:
            raise LabError(f"'{script}' failed in {self.repo}:\n{done.stdout}")
        return done.stdout.strip()

    def build(self) -> str:
        return self.check(BUILD)

    def _run_nightly(self, folder: Path) -> None:
        """Uses a lab of its own, since this one may have been edited by now."""
        nightly = make(folder / "nightly", self.scenarios, built=False)
        nightly.check(f"git checkout --quiet {self.history.reported} && python -m tools.build_pytorch")
        (folder / "report.eml").write_text(nightly_email(nightly))
        shutil.rmtree(nightly.folder)


def make(folder: Path, scenarios: Sequence[str | Scenario], *, built: bool = True, sycl: Path | None = None) -> Lab:
    """A lab in `folder`, on main at the tip of its origin. `sycl` is an environment that holds icpx."""
    declared = [load(scenario) if isinstance(scenario, str) else scenario for scenario in scenarios]
    folder = folder.resolve()
    if folder.exists() and any(folder.iterdir()):
        raise LabError(f"{folder} is not empty. Name a new folder.")
    base = shared_base()
    origin, ops_origin = folder / "origin/pytorch.git", folder / "origin/torch-xpu-ops.git"
    origin.parent.mkdir(parents=True)
    git(folder, "clone", "--quiet", "--bare", "--template=", base.repository, origin)
    git(folder, "init", "--quiet", "--bare", "--template=", "--initial-branch=main", ops_origin)
    lab = Lab(folder, declared, write_history(declared, origin, base.tree, ops_origin))

    _clone_pytorch(origin, lab.repo, base)
    git(folder, "clone", "--quiet", ops_origin, lab.ops)
    git(lab.ops, "checkout", "--quiet", (lab.repo / "third_party/xpu.txt").read_text().strip())
    for repository in (lab.repo, lab.ops):
        git(repository, "config", "user.name", AUTHOR)
        git(repository, "config", "user.email", ADDRESS)
    make_venv(folder / "venv", lab.repo, base)
    write_env_file(lab.repo, folder / "oneapi", folder / "venv", base, sycl)
    if built:
        lab.check("python -m tools.build_pytorch")
    return lab


def _clone_pytorch(origin: Path, checkout: Path, base: Base) -> None:
    """Starts from a copy of the first commit's files, whose times keep their bytecode valid."""
    git(origin, "clone", "--quiet", "--no-checkout", origin, checkout)
    shutil.copytree(base.tree, checkout, dirs_exist_ok=True, copy_function=_copy_or_share)
    git(checkout, "reset", "--quiet", git(base.repository, "rev-parse", "main"))
    git(checkout, "merge", "--quiet", "--ff-only", "origin/main")


def _copy_or_share(source: str, target: str) -> None:
    # Python replaces a bytecode file and never writes into it, so labs can share one.
    if source.endswith(".pyc"):
        with contextlib.suppress(OSError):
            return os.link(source, target)
    shutil.copy2(source, target)
