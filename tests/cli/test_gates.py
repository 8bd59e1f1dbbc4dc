import pytest
from small_projects import STALE, WRONG, add_calc, script_setting, write_report

TWO_STALE = """
    import unittest


    class TestTwo(unittest.TestCase):
        @unittest.expectedFailure
        def test_first(self):
            self.assertEqual(1, 1)

        @unittest.expectedFailure
        def test_second(self):
            self.assertEqual(2, 2)

        def test_third(self):
            {third}
"""
BOTH = [f"FAILED test_two.py::TestTwo::{name} - Unexpected success" for name in ("test_first", "test_second")]


def run(nightfix, project, *lines, status=None):
    return nightfix("run", write_report(project, *lines), "--json", cwd=project.root, status=status)


def test_fixes_in_one_file_share_its_run_and_say_so(nightfix, project):
    base = project.commit("Two", {"test_two.py": TWO_STALE.format(third="pass")})
    result = run(nightfix, project, *BOTH, status=0)
    assert len({failure["commit"] for failure in result.json["failures"]}) == 2
    assert project.git("log", f"{base}..").count("shared by 2 independent fixes") == 2
    assert project.changes == ""


def test_a_shared_run_that_gets_worse_is_split_and_only_the_harmless_fix_stays(nightfix, project):
    third = "self.assertTrue(self.test_second.__unittest_expecting_failure__)"
    base = project.commit("Two", {"test_two.py": TWO_STALE.format(third=third)})
    result = run(nightfix, project, *BOTH, status=1)
    assert result.outcomes == {"test_first": "fixed", "test_second": "unfixed"}
    assert project.git("rev-list", "--count", f"{base}..") == "1"
    assert "shared" not in project.git("log", "-1")
    assert project.changes == ""


LINTER = """
    import sys
    open({log!r}, "a").write(" ".join(sys.argv[1:]) + "\\n")
    text = open(sys.argv[1]).read()
    {body}
"""


@pytest.mark.parametrize(
    ("body", "outcome", "ending"),
    [
        ("open(sys.argv[1], 'w').write(text if '# linted' in text else text + '# linted\\n')", "fixed", "# linted\n"),
        ("open(sys.argv[1], 'w').write(text.replace('(1, 2), 3', '(1, 2), 4'))", "unfixed", "main()\n"),
        ("print('E999 bad'); sys.exit(1)", "unfixed", "main()\n"),
        ("open(sys.argv[1], 'w').write(text + '# again\\n')", "unfixed", "main()\n"),
        ("open('calc.py', 'w').write('# the whole tree')", "fixed", "main()\n"),
    ],
    ids=["rewrites", "breaks the test", "finds", "never settles", "strays"],
)
def test_the_committed_bytes_are_the_linted_and_tested_bytes(nightfix, project, tmp_path, body, outcome, ending):
    script_setting(project, "lint", LINTER.format(log=str(tmp_path / "linted"), body=body))
    base = add_calc(project)
    assert run(nightfix, project, STALE).outcomes == {"test_add": outcome}
    assert set((tmp_path / "linted").read_text().splitlines()) == {"test_calc.py"}
    assert project.read("test_calc.py").endswith(ending)
    assert project.git("diff", "--name-only", base) == ("test_calc.py" if outcome == "fixed" else "")
    assert project.changes == ""


def test_crlf_files_keep_their_line_ends(nightfix, project):
    add_calc(project)
    path = project.root / "test_calc.py"
    original = path.read_bytes().replace(b"\n", b"\r\n")
    path.write_bytes(original)
    project.git("commit", "-qam", "Save on Windows")
    run(nightfix, project, STALE, status=0)
    assert path.read_bytes() == original.replace(b"    @unittest.expectedFailure\r\n", b"")


def test_verify_commits_a_fix_made_by_hand(nightfix, project):
    add_calc(project)
    run(nightfix, project, WRONG, status=1)
    project.write({"calc.py": project.read("calc.py").replace("/ 3", "/ 2"), "scratch.py": "print()"})
    result = nightfix("verify", "--json", "--summary", "Halve by two", cwd=project.root, status=0)
    assert result.outcomes == {"test_halve": "fixed"}
    assert project.git("show", "--name-only", "--format=%s") == "Halve by two\n\ncalc.py"
    assert "agent" not in project.git("log", "-1", "--format=%B")
    assert project.changes == "?? scratch.py"


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("calc.py", {"/ 3": "/ 4"}, "test_halve is failed"),
        ("calc.py", {"/ 3": "/ 2", "a + b": "3"}, "whole"),
        ("test_calc.py", {"2 + 1": "2"}, "needs review"),
    ],
    ids=["still fails", "breaks a neighbour", "edits the assertion"],
)
def test_verify_leaves_an_edit_that_it_refuses_as_it_is(nightfix, project, name, changes, words):
    head = add_calc(project)
    text = project.read(name)
    for old, new in changes.items():
        text = text.replace(old, new)
    project.write({name: text})
    result = nightfix("verify", "test_calc.py::TestCalc::test_halve", "--json", cwd=project.root, status=1)
    assert words in result.json["refusal"]
    assert (project.head, project.read(name)) == (head, text)


def test_verify_takes_the_removal_of_a_marker_and_a_new_module(nightfix, project):
    main = add_calc(project)
    project.write({"test_calc.py": project.read("test_calc.py").replace("    @unittest.expectedFailure\n", "")})
    nightfix("verify", "test_calc.py::TestCalc::test_add", cwd=project.root, status=0)
    project.write({"two.py": "TWO = 2\n"})
    project.write({"calc.py": "from two import TWO\n" + project.read("calc.py").replace("3", "TWO")})
    assert "git add" in nightfix("verify", "test_halve", cwd=project.root, status=2).err
    project.git("add", "two.py")
    nightfix("verify", "test_halve", cwd=project.root, status=0)
    assert project.git("diff", "--name-only", "HEAD^").split() == ["calc.py", "two.py"]
    assert (project.git("rev-parse", "main"), project.changes) == (main, "")


def test_verify_does_not_credit_an_edit_with_a_test_that_passed_anyway(nightfix, project):
    head = add_calc(project)
    project.write({"calc.py": project.read("calc.py") + "# a comment\n"})
    nightfix("verify", "test_zero", cwd=project.root, status=1)
    assert (project.head, project.changes) == (head, "M calc.py")
