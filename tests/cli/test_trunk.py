import pytest
from small_projects import STALE, WRONG, WRONG_KERNEL, Pinned, add_calc, write_report


def mend_halve(project, more=None):
    return project.commit("Mend halve", {"calc.py": project.read("calc.py").replace("/ 3", "/ 2"), **(more or {})})


def test_a_fix_that_trunk_has_arrives_by_rebase(nightfix, project, tmp_path):
    base = add_calc(project)
    clone = project.clone(tmp_path / "clone")
    trunk = mend_halve(project)
    result = nightfix("run", write_report(project, STALE, WRONG, commit=base), "--json", cwd=clone.root, status=0)
    assert result.outcomes == {"test_add": "fixed", "test_halve": "fixed-on-trunk"}
    assert clone.git("rev-parse", "HEAD^") == trunk


def test_a_trunk_that_fixes_nothing_costs_one_build_and_no_rebase(nightfix, tmp_path):
    pinned = Pinned.create(tmp_path)
    base = pinned.origin.head
    pinned.origin.commit("Unrelated", {"other.py": ""})
    report = write_report(pinned.project, STALE, commit=base)
    result = nightfix("run", report, "--json", cwd=pinned.project.root, status=0)
    assert pinned.project.git("rev-parse", "HEAD^") == base
    assert result.json["builds"] == pinned.builds == 2


def test_a_trunk_that_does_not_build_is_only_a_warning(nightfix, tmp_path):
    pinned = Pinned.create(tmp_path)
    base = pinned.origin.head
    pinned.origin.commit("Break", {"build.py": "raise SystemExit(1)"})
    result = nightfix("run", write_report(pinned.project, STALE, commit=base), "--json", cwd=pinned.project.root)
    assert result.outcomes == {"test_add": "fixed"}
    assert "does not build" in result.json["warnings"][0]


def test_a_pin_move_on_trunk_counts_as_its_fix(nightfix, tmp_path):
    pinned = Pinned.create(tmp_path)
    base = pinned.origin.head
    mended = pinned.ops_origin.commit("Mend", {"kernel.py": "def double(x):\n    return 2 * x\n"})
    pinned.origin.commit("Move the pin", {"ops.txt": mended + "\n"})
    report = write_report(pinned.project, WRONG_KERNEL, commit=base)
    result = nightfix("run", report, "--json", cwd=pinned.project.root, status=0)
    assert (result.outcomes, result.json["builds"]) == ({"test_double": "fixed-on-trunk"}, 2)


def test_a_later_rebase_verifies_the_fixes_anew(nightfix, project, tmp_path):
    base = add_calc(project)
    clone = project.clone(tmp_path / "clone")
    report = write_report(project, STALE, WRONG, commit=base)
    nightfix("run", report, cwd=clone.root, status=1)
    old_tip = clone.head
    trunk = mend_halve(project)
    result = nightfix("run", report, "--json", cwd=clone.root, status=0)
    assert result.outcomes == {"test_add": "fixed", "test_halve": "fixed-on-trunk"}
    assert (clone.branch, clone.git("rev-parse", "HEAD^")) == ("fix-20260304", trunk)
    assert "Now: 3 passed" in clone.git("log", "-1")
    assert clone.git("for-each-ref", "--points-at", old_tip)


@pytest.mark.parametrize("still_holds", [True, False])
def test_a_fix_by_hand_is_rebased_with_its_modes_or_said_to_be_gone(nightfix, project, tmp_path, still_holds):
    tests = "import os, values\ndef test_a(): assert values.A\ndef test_b(): assert os.access('tool', os.X_OK) {}\n"
    base = project.commit("Add", {"values.py": "A = 0\n", "test_x.py": tests.format("")})
    clone = project.clone(tmp_path / "clone")
    report = f"Commit: {base}\nFAILED test_x.py::test_a\nFAILED test_x.py::test_b\n"
    nightfix("run", "-", cwd=clone.root, stdin=report, status=1)
    clone.write({"tool": "#!/bin/sh\n"})
    (clone.root / "tool").chmod(0o755)
    clone.git("add", "tool")
    nightfix("verify", "test_x.py::test_b", cwd=clone.root, status=0)
    fix = clone.head
    project.commit("Mend", {"values.py": "A = 1\n", "test_x.py": tests.format("" if still_holds else "and 0")})
    result = nightfix("run", "-", "--json", cwd=clone.root, stdin=report, status=int(not still_holds))
    assert clone.git("ls-tree", "HEAD", "tool").startswith("100755") == still_holds
    assert (fix[:10] in " ".join(result.json["warnings"])) != still_holds


def test_a_conflict_leaves_the_branch_as_it_was(nightfix, project, tmp_path):
    base = add_calc(project)
    clone = project.clone(tmp_path / "clone")
    report = write_report(project, STALE, WRONG, commit=base)
    nightfix("run", report, cwd=clone.root, status=1)
    tip = clone.head
    mend_halve(project, {"test_calc.py": project.read("test_calc.py").replace("expectedFailure", "skip('no')")})
    result = nightfix("run", report, "--json", cwd=clone.root, status=1)
    assert "conflict" in result.json["warnings"][0]
    assert (clone.branch, clone.head, clone.changes) == ("fix-20260304", tip, "")


def test_earlier_nights_are_remembered(nightfix, project):
    first = add_calc(project)
    nightfix("run", write_report(project, WRONG, commit=first), cwd=project.root, status=1)
    project.git("checkout", "-q", "main")
    second = project.commit("Another day")
    result = nightfix("run", write_report(project, STALE, WRONG, commit=second), "--json", cwd=project.root)
    nights = [[night["outcome"] for night in failure["nights"]] for failure in result.json["failures"]]
    assert nights == [[None], ["unfixed"]]
