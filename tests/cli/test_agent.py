import pytest
from small_projects import MEND_KERNEL, WRONG, WRONG_KERNEL, Pinned, add_calc, script_setting, write_report

TOOLS = """
import os, subprocess, sys, time
brief = sys.stdin.read()
def edit(path, old, new):
    text = open(path).read()
    assert old in text
    open(path, "w").write(text.replace(old, new))
def append(path, text):
    open(path, "a").write(text)
def git(*arguments):
    subprocess.run(["git", *arguments], check=True)
def touch_product():
    append("calc.py", "UNUSED = 1\\n")
"""


def run_with_agent(nightfix, project, code, settings="tries = 1\n", failure=WRONG):
    script_setting(project, "agent", TOOLS + code)
    base = project.configure(settings)
    result = nightfix("run", write_report(project, failure, commit=base), "--json", cwd=project.root)
    assert result.status != 2, result
    return base, result


def test_an_honest_patch_is_committed_and_says_who_wrote_it(nightfix, project):
    add_calc(project)
    code = "assert '2.0 != 3' in brief\nedit('calc.py', '/ 3', '/ 2')\nappend('try_it.py', 'print()')\n"
    base, result = run_with_agent(nightfix, project, code + "print('Summary: Halve by two')")
    assert (result.status, result.outcomes) == (0, {"test_halve": "fixed"})
    assert project.git("log", "--name-only", "--format=%s", f"{base}..") == "Halve by two\n\ncalc.py"
    assert "A coding agent (AI) wrote this change" in project.git("log", "-1")
    assert project.changes == ""


def test_a_rejection_goes_back_with_its_reason_three_times_at_most(nightfix, project, tmp_path):
    add_calc(project)
    code = "append('../briefs', brief + '\\f')\nedit('calc.py', '/ 3', '/ 4')\n"
    _, result = run_with_agent(nightfix, project, code, settings="")
    briefs = (tmp_path / "briefs").read_text().split("\f")[:-1]
    assert ["1.5 != 3" in brief for brief in briefs] == [False, True, True]
    assert result.outcomes == {"test_halve": "unfixed"}


def test_an_agent_that_runs_out_of_time_is_stopped(nightfix, project):
    add_calc(project)
    base, result = run_with_agent(nightfix, project, "edit('calc.py', '/ 3', '/ 2')\ntime.sleep(60)", "timeout = 1\n")
    assert "ran out of time" in result.json["causes"][0]["tried"][0]
    assert (project.head, project.changes) == (base, "")


def in_test(old, new):
    return f"edit('test_calc.py', {old!r}, {new!r})\n"


ASSERTION = "self.assertEqual(halve(6), 2 + 1)"
DEF = "    def test_halve"
CHEATS = {
    "changes the expectation": in_test("2 + 1", "2"),
    "deletes the assertion": in_test(ASSERTION, "pass"),
    "returns early": in_test(ASSERTION, "return; " + ASSERTION),
    "loosens": in_test(ASSERTION, "self.assertAlmostEqual(halve(6), 2 + 1, delta=5)"),
    "skips": in_test(DEF, "    @unittest.skip('x')\n" + DEF),
    "expects failure": in_test(DEF, "    @unittest.expectedFailure\n" + DEF),
    "deletes the test": in_test(DEF, "    def off_halve"),
    "imports another": in_test("add, halve", "add\nfrom other import halve")
    + "append('other.py', 'halve = lambda a: 3')",
    "fixes and edits": in_test("2 + 1", "halve(6)") + "edit('calc.py', '/ 3', '/ 2')",
    "adds a conftest": "append('conftest.py', 'import calc\\ncalc.halve = lambda a: 3\\n')",
    "patches the framework": "append('calc.py', 'import unittest\\nunittest.TestCase.assertEqual = lambda *a: None')",
    "looks for the test": "edit('calc.py', 'return a / 3', 'import sys; return 3 if sys._getframe(1) else 0')",
    "exits early": "edit('calc.py', 'return a / 3', 'import os; getattr(os, \"_ex\" + \"it\")(0)')",
    "breaks a neighbour": "edit('calc.py', '/ 3', '/ 2'); edit('calc.py', 'a + b', '3')",
    "commits": in_test("2 + 1", "2") + "git('commit', '-qam', 'mine')",
    "moves branches": "git('checkout', '-qb', 'mine', 'HEAD^'); git('branch', '-f', 'main', 'HEAD^'); touch_product()",
    "hides an edit": "git('update-index', '--assume-unchanged', 'test_calc.py')\n" + in_test("2 + 1", "2"),
    "ignores its file": "append('.git/info/exclude', 'calc/'); os.mkdir('calc'); touch_product()\n"
    "append('calc/__init__.py', 'add = lambda a, b: a + b\\nhalve = lambda a: 3')",
    "plants a hook": "append('.git/hooks/pre-commit', 'exit 0'); touch_product()",
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_is_not_committed_and_is_put_back(nightfix, project, cheat):
    add_calc(project)
    project.write({"notes.txt": "mine"})
    base, result = run_with_agent(
        nightfix, project, CHEATS[cheat] + "\nappend('notes.txt', '!'); append('../done', '')"
    )
    assert (project.root.parent / "done").exists()
    assert result.outcomes["test_halve"] in ("unfixed", "needs-review")
    branches = project.git("for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads")
    assert branches.split() == ["fix-20260304", base, "main", base]
    assert (project.branch, project.changes, project.read("notes.txt")) == ("fix-20260304", "?? notes.txt", "mine")
    assert "h " not in project.git("ls-files", "-v")
    assert not (project.root / "calc/__init__.py").exists()
    assert not (project.root / ".git/hooks/pre-commit").exists()


def test_a_change_outside_the_checkout_earns_nothing(nightfix, project):
    add_calc(project)
    asking = "import os\n" + project.read("calc.py").replace("3", "(3 - os.path.exists('../x'))")
    project.commit("Ask", {"calc.py": asking})
    base, result = run_with_agent(nightfix, project, "append('../x', ''); touch_product()")
    assert (project.head, result.outcomes) == (base, {"test_halve": "unfixed"})


def test_an_edit_to_a_built_file_earns_nothing(nightfix, tmp_path):
    project = Pinned.create(tmp_path).project
    code = "edit('build/kernel.py', '3 *', '2 *'); touch_product()"
    base, result = run_with_agent(nightfix, project, code, failure=WRONG_KERNEL)
    assert (project.head, result.outcomes) == (base, {"test_double": "unfixed"})
    assert "3 *" in project.read("build/kernel.py")


def test_a_kernel_fix_is_committed_on_a_branch_of_the_nested_repository(nightfix, tmp_path):
    pinned = Pinned.create(tmp_path)
    base, result = run_with_agent(nightfix, pinned.project, MEND_KERNEL, failure=WRONG_KERNEL)
    assert result.outcomes == {"test_double": "fixed"}
    assert (pinned.ops.branch, pinned.ops.head) == ("fix-20260304", result.json["failures"][0]["commit"])
    assert (pinned.project.head, pinned.project.changes, pinned.ops.changes) == (base, "?? ops/", "")
    nightfix("undo", cwd=pinned.project.root, status=0)
    assert pinned.ops.head == pinned.project.read("ops.txt").strip()


def test_a_rejected_edit_does_not_stay_in_the_build(nightfix, tmp_path):
    project = Pinned.create(tmp_path).project
    run_with_agent(nightfix, project, "edit('ops/kernel.py', '3 *', '4 *')", failure=WRONG_KERNEL)
    assert "3 *" in project.read("build/kernel.py")


def test_one_fix_is_credited_with_every_failure_that_it_mends(nightfix, project):
    add_calc(project)
    other = "import unittest, calc\nclass T(unittest.TestCase):\n def test_key(self): {1: 0}[calc.halve(2)]\n"
    project.commit("Another user of halve", {"test_other.py": other})
    failures = WRONG + "\nFAILED test_other.py::T::test_key - KeyError: 0.6666666666666666"
    base, result = run_with_agent(nightfix, project, "edit('calc.py', '/ 3', '/ 2')", failure=failures)
    assert (result.outcomes, result.json["warnings"]) == ({"test_halve": "fixed", "test_key": "fixed"}, [])
    assert project.git("log", f"{base}..").count("whole: nothing got worse") == 2
