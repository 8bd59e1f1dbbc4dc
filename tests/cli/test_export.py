import os
import subprocess
from pathlib import Path

import pytest
from small_projects import MEND_KERNEL, STALE, WRONG, WRONG_KERNEL, Pinned, add_calc, script_setting, write_report

TWO_MARKERS = (
    "import unittest\nfrom unittest import expectedFailure\n\nfrom calc import add, halve\n\n\n"
    "class TestTwo(unittest.TestCase):\n"
    "    @expectedFailure\n    def test_first(self):\n        self.assertTrue(add(1, 1))\n"
    + "".join(f"\n    def test_between_{number}(self):\n        self.assertTrue(halve(1))\n" for number in range(3))
    + "\n    @expectedFailure\n    def test_last(self):\n        self.assertTrue(add(2, 2))\n"
)


def state(project):
    return project.head, project.branch, project.changes, (project.root / ".git/index").read_bytes()


def export(nightfix, project, status=0):
    return nightfix("export", "--json", cwd=project.root, status=status).json


def commit_on_main(project, files):
    branch = project.branch
    project.git("switch", "-q", "main")
    commit = project.commit("Move on", files)
    project.git("switch", "-q", branch)
    return commit


@pytest.fixture
def night(nightfix, project):
    """A finished run with two fixes in two files, and one failure left."""
    add_calc(project)
    project.commit("Copy the tests", {"test_more.py": project.read("test_calc.py").replace("TestCalc", "TestMore")})
    more = "FAILED test_more.py::TestMore::test_add - Unexpected success"
    nightfix("run", write_report(project, STALE, more, WRONG), cwd=project.root, status=1)
    return project


def test_each_fix_gets_a_branch_on_trunk_and_nothing_else_moves(nightfix, night, tmp_path):
    night.write({"calc.py": "mine\n"})
    before = state(night)

    result = export(nightfix, night)

    first, second = result["fixes"]
    assert state(night) == before
    for fix, file in [(first, "test_calc.py"), (second, "test_more.py")]:
        assert night.git("rev-parse", fix["branch"] + "^") == night.git("rev-parse", "main")
        assert night.git("diff", "--name-only", "main", fix["branch"]) == file
        assert Path(fix["body_file"]).read_text().startswith("## Motivation")
    assert first["commit"] == first["verified_commit"] and first["note"] is None
    assert "different base" in second["note"] and second["note"] in Path(second["body_file"]).read_text()
    shown = ["log", "-1", "--format=%an %ad %B"]
    assert night.git(*shown, second["branch"]) == night.git(*shown, second["verified_commit"])
    (issue,) = result["issues"]
    assert "test_halve" in Path(issue["body_file"]).read_text()

    (tmp_path / "gh").write_text('#!/bin/sh\nprintf "%s\\n" "$PWD" "$@"\n')
    (tmp_path / "gh").chmod(0o755)
    typed = subprocess.check_output(
        first["create_command"], shell=True, text=True, env={"PATH": f"{tmp_path}:{os.defpath}"}
    )
    options = ["--base", "main", "--head", first["branch"], "--title", first["title"], "--body-file"]
    assert typed.splitlines() == [str(night.root), "pr", "create", *options, first["body_file"]]


def test_a_repeat_reuses_branches_and_overwrites_no_work(nightfix, night):
    result = export(nightfix, night)
    fix = result["fixes"][1]
    Path(fix["body_file"]).write_text("my words")
    assert export(nightfix, night) == result
    assert Path(fix["body_file"]).read_text() == "my words"

    night.git("branch", "-f", fix["branch"], "main")
    assert export(nightfix, night)["fixes"][1]["branch"] not in [one["branch"] for one in result["fixes"]]
    assert night.git("rev-parse", fix["branch"]) == night.git("rev-parse", "main")


def test_an_amended_fix_is_not_exported_as_it_was(nightfix, night):
    night.git("commit", "-q", "--amend", "-m", "Reworded")
    assert "no longer on" in nightfix("export", cwd=night.root, status=2).err
    assert "no longer on" in nightfix("status", cwd=night.root, status=0).out


def test_trunk_that_has_moved_is_told(nightfix, night):
    clash = night.git("show", "main:test_more.py").replace("expectedFailure", "skip('no')") + "\n"
    commit_on_main(night, {"test_calc.py": night.read("test_calc.py"), "test_more.py": clash})
    fixes = export(nightfix, night, status=1)["fixes"]
    assert [(fix["placement"], fix["branch"]) for fix in fixes] == [("in-trunk", None), ("conflict", None)]


def test_a_fix_that_drops_an_import_comes_with_the_fix_that_left_it_unused(nightfix, project):
    add_calc(project)
    project.commit("Add two markers", {"test_two.py": TWO_MARKERS})
    failing = [f"test_two.py::TestTwo::test_{name}" for name in ("first", "last")]
    for test, dropped in zip(failing, ["", "from unittest import expectedFailure\n"]):
        text = project.read("test_two.py").replace("    @expectedFailure\n", "", 1)
        project.write({"test_two.py": text.replace(dropped, "")})
        nightfix("verify", test, cwd=project.root, status=0)

    first, last = export(nightfix, project)["fixes"]

    assert (first["placement"], last["placement"]) == ("on-trunk", "after-fixes")
    assert "expectedFailure" not in project.git("show", last["branch"] + ":test_two.py")


def test_a_nested_fix_is_exported_in_its_own_repository(nightfix, tmp_path):
    pinned = Pinned.create(tmp_path)
    script_setting(pinned.origin, "agent", MEND_KERNEL)
    pinned.project.git("pull", "-q")
    nightfix("run", write_report(pinned.project, WRONG_KERNEL), cwd=pinned.project.root, status=0)
    newer = pinned.ops_origin.commit("Add notes", {"notes.txt": "new\n"})
    pinned.ops.git("fetch", "-q")

    (fix,) = export(nightfix, pinned.project)["fixes"]

    assert fix["repository"] == str(pinned.ops.root) and "different base" in fix["note"]
    assert pinned.ops.git("rev-parse", fix["branch"] + "^") == newer
    assert pinned.project.git("branch", "--list", fix["branch"]) == ""
    assert fix["branch"] not in pinned.ops_origin.git("branch")


def test_export_needs_a_run(nightfix, project):
    assert "nightfix run" in export(nightfix, project, status=2)["next_step"]
