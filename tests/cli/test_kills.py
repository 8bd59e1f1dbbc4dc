import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest
from small_projects import MEND_KERNEL, STALE, WRONG, WRONG_KERNEL, Pinned, script_setting, write_report
from support import BINARY

LINTER = "import sys\nfor p in sys.argv[1:]:\n t = open(p).read()\n '# ok' in t or open(p, 'w').write(t + '# ok\\n')"
OUTCOMES = {"test_add": "fixed", "test_halve": "fixed-on-trunk", "test_double": "fixed"}


def start(*arguments, cwd):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([BINARY, *map(str, arguments)], cwd=cwd, **quiet)


def processes_in(folder):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if (entry / "cwd").resolve(strict=True).is_relative_to(folder):
                found.append(int(entry.name))
        except OSError:
            continue
    return found


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Night:
    """A run with a rebase, a commit in each repository, a linter and an agent, in a checkout with a user's work."""

    def __init__(self, nightfix, folder):
        commands = {"lint": LINTER, "agent": MEND_KERNEL}
        settings = "".join(f"[{k}]\ncommand = {json.dumps([sys.executable, '-Sc', v])}\n" for k, v in commands.items())
        self.folder, self.nightfix = folder, nightfix
        self.pinned = Pinned.create(folder, settings)
        origin, project = self.pinned.origin, self.pinned.project
        self.root = project.root
        self.report = write_report(project, STALE, WRONG, WRONG_KERNEL, commit=origin.head)
        many = {f"data/{number}.txt": "x" * 5000 for number in range(30)}
        origin.commit("Mend halve", {"calc.py": origin.read("calc.py").replace("/ 3", "/ 2"), **many})
        nightfix("build", cwd=self.root, status=0)
        for repository in (project, self.pinned.ops):
            repository.git("checkout", "-qb", "mine")
            repository.commit("My work", {"mine.txt": "committed"})
            repository.write({"notes.txt": "untracked"})
        shutil.copytree(self.root, folder / "pristine", symlinks=True)
        self.at_start = self.state()
        started = time.monotonic()
        self.finish()
        self.seconds = time.monotonic() - started
        self.at_end = self.state()

    def state(self):
        return [
            (
                each.branch,
                each.git("log", "--format=%T %s"),
                each.git("rev-parse", "mine"),
                each.changes,
                each.read("notes.txt"),
            )
            for each in (self.pinned.project, self.pinned.ops)
        ]

    def finish(self):
        result = self.nightfix("resume", "--json", cwd=self.root)
        if result.status == 2 and "no run" in result.err:
            result = self.nightfix("run", self.report, "--json", cwd=self.root)
        assert result.status == 0, result
        assert result.outcomes == OUTCOMES

    def disturb_and_recover(self, seed, disturb):
        print("seed", seed)
        chance = random.Random(seed)
        shutil.rmtree(self.root)
        shutil.copytree(self.folder / "pristine", self.root, symlinks=True)
        process = start("run", self.report, cwd=self.root)
        time.sleep(chance.uniform(0, self.seconds))
        disturb(process)
        if chance.random() < 0.5:
            self.finish()
            assert self.state() == self.at_end
        self.nightfix("undo", cwd=self.root, status=0)
        assert self.state() == self.at_start
        wait_for(lambda: not processes_in(self.root))
        return process.returncode


def kill(process):
    process.kill()
    process.wait()


@pytest.mark.parametrize(
    "seeds", [range(6), *(pytest.param(range(n, n + 50), marks=pytest.mark.slow) for n in range(6, 206, 50))], ids=str
)
def test_a_kill_loses_nothing(nightfix, tmp_path, seeds):
    night = Night(nightfix, tmp_path)
    statuses = [night.disturb_and_recover(seed, kill) for seed in seeds]
    print("killed", statuses.count(-signal.SIGKILL), "of", len(statuses))
    assert -signal.SIGKILL in statuses


@pytest.mark.slow
def test_a_full_disk_loses_nothing(nightfix, tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", tmp_path], check=False).returncode:
        pytest.skip("mounting a small file system needs root")

    def fill_disk(process):
        subprocess.run(["dd", "if=/dev/zero", "of=filler", "bs=64k"], cwd=tmp_path, capture_output=True, check=False)
        process.wait()
        (tmp_path / "filler").unlink()

    try:
        night = Night(nightfix, tmp_path)
        statuses = [night.disturb_and_recover(seed, fill_disk) for seed in range(20)]
        assert set(statuses) <= {0, 2}
        assert 2 in statuses
    finally:
        subprocess.run(["umount", "-l", tmp_path], check=True)


HANGING_BUILD = """
    import os, subprocess, time
    if not os.path.exists("../go"):
        subprocess.Popen(["sleep", "600"], preexec_fn=os.setpgrp)
        open("../building", "w").close()
        time.sleep(600)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_no_orphan_and_a_second_nightfix_is_refused(nightfix, project, tmp_path, number):
    script_setting(project, "build", HANGING_BUILD)
    process = start("build", cwd=project.root)
    wait_for((tmp_path / "building").exists)
    assert "another nightfix" in nightfix("build", cwd=project.root, status=2).err
    nightfix("status", cwd=project.root, status=0)
    process.send_signal(number)
    process.wait()
    wait_for(lambda: not processes_in(project.root))
    (tmp_path / "go").touch()
    assert nightfix("build", "--json", cwd=project.root, status=0).json["builds"] == 1


def test_resume_repeats_no_finished_build_and_keeps_an_edit_made_after_the_kill(nightfix, tmp_path):
    hang_once = "import os, time\nos.path.exists('../linting') or (open('../linting', 'w'), time.sleep(600))"
    pinned = Pinned.create(tmp_path, f"[lint]\ncommand = {json.dumps([sys.executable, '-c', hang_once])}\n")
    project = pinned.project
    process = start("run", write_report(project, STALE), cwd=project.root)
    wait_for((tmp_path / "linting").exists)
    kill(process)
    project.write({"calc.py": project.read("calc.py") + "# mine\n"})
    assert "calc.py" in nightfix("undo", cwd=project.root, status=2).err
    assert project.git("diff", "--name-only") == "calc.py"
    project.git("checkout", "calc.py")
    assert nightfix("resume", "--json", cwd=project.root, status=0).json["builds"] == pinned.builds == 1


def test_a_checkout_that_was_cut_short_is_put_back(nightfix, project, tmp_path):
    old = project.commit("Old", {"a.txt": "old", "z.slow": "old", "gone.txt": "old"})
    project.commit("New", {"a.txt": "new", "z.slow": "new", "gone.txt": None, "test_a.py": "def test_a(): pass"})
    (project.root / ".git/info/attributes").write_text("*.slow filter=slow\n")
    project.git("config", "filter.slow.smudge", "test -e ../stuck || { touch ../stuck; sleep 600; }; cat")
    process = start("run", write_report(project, STALE, commit=old), cwd=project.root)
    wait_for((tmp_path / "stuck").exists)
    victims = processes_in(project.root)
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in victims:
            os.kill(pid, number)
    process.wait()
    assert (project.root / ".git/index.lock").exists()
    nightfix("undo", cwd=project.root, status=0)
    assert (project.branch, project.changes, project.read("a.txt")) == ("main", "", "new")


def test_a_journal_from_a_newer_release_is_refused(nightfix, project):
    nightfix("undo", cwd=project.root, status=0)
    with sqlite3.connect(project.root / ".git/nightfix/journal.sqlite") as journal:
        assert journal.execute("PRAGMA user_version").fetchone() == (1,)
        journal.execute("PRAGMA user_version = 2")
    assert "Upgrade" in nightfix("status", cwd=project.root, status=2).err
