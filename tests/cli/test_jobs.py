"""`run` for a failed job whose mail names no test."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from github_server import GitHub, gitbox_mail

PYTHON = json.dumps(sys.executable)
# Strips trailing spaces, and finds any line that says TODO.
LINTER = """
    import sys
    from pathlib import Path

    failed = False
    for path in [Path(name) for name in sys.argv[1:] if name.endswith(".txt")]:
        lines = path.read_text().splitlines()
        for number, line in enumerate(lines, 1):
            if "TODO" in line and "noqa" not in line:
                print(f"{path}:{number}:1: T100 {line.strip()}")
                failed = True
        path.write_text("".join(line.rstrip() + "\\n" for line in lines))
    sys.exit(failed)
"""
COMPILER = """
    import sys
    from pathlib import Path

    for path in sorted(Path().glob("*.c")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if line.startswith("bad"):
                sys.exit(f"{path}:{number}:1: error: unknown type name '{line}'")
"""


@pytest.fixture
def mail(nightfix, project):
    def run(job, *options, commit=None, outcome="failed", status=None, repo=project, env=None):
        text = gitbox_mail(job, commit or repo.head, outcome)
        arguments = options if env and "GH_TOKEN" in env else ("--offline", *options)
        return nightfix("run", "-", "--json", *arguments, stdin=text, cwd=repo.root, status=status, env=env)

    return run


def change(project, files):
    project.git("switch", "-qC", "topic")
    return project.commit("The change", files)


@pytest.fixture
def linted(project):
    project.commit("Add the linter", {"lint.py": LINTER, "old.txt": "trunk's  \n"})
    project.configure(f'[lint]\ncommand = [{PYTHON}, "lint.py"]\n[build]\ncommand = ["false"]\n')
    return project


def with_agent(project, script):
    project.configure(f"[agent]\ncommand = [{PYTHON}, '-c', {json.dumps(script)}]\ntries = 1\n")


def test_real_pre_commit_with_clang_format_and_ruff(mail, project, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "clang-format").symlink_to(shutil.which("clang-format-14"))
    env = {
        "PATH": f"{tools}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PRE_COMMIT_HOME": str(tmp_path / "store"),
    }
    hooks = [("clang-format -i", "c++"), ("ruff check --fix", "python"), ("ruff format", "python")]
    listed = [
        {"id": entry, "name": entry, "entry": entry, "language": "system", "types": [kind]} for entry, kind in hooks
    ]
    config = json.dumps({"repos": [{"repo": "local", "hooks": listed}]})
    project.commit("Add hooks", {".pre-commit-config.yaml": config, "requirements-dev.txt": "ruff==0.0.1\n"})
    mailed = change(
        project, {"src/min.cc": "int  Min(int a,int b){return a<b?a:b;}\n", "test_min.py": "import os\nx=[1,\n 2]\n"}
    )

    result = mail("Lint", status=0, env=env)

    (failure,) = result.json["failures"]
    assert (failure["category"], failure["outcome"], failure["commit"]) == ("lint", "fixed", project.head)
    assert (project.git("rev-parse", "HEAD^"), project.changes, result.json["builds"]) == (mailed, "", 0)
    assert project.git("log", "-1", "--format=%s") == "Fix lint in 2 files"
    assert "requirements-dev.txt pins 0.0.1" in result.err
    subprocess.run(
        [sys.executable, "-m", "pre_commit", "run", "--all-files"],
        cwd=project.root,
        env={**os.environ, **env},
        check=True,
    )


def test_only_the_changes_files_are_mended_once_and_undo_goes_back(nightfix, mail, linted):
    change(linted, {"first.txt": "one  \n"})
    mailed = linted.commit("More", {"second.txt": "two  \n"})
    assert mail("Lint", status=0).outcomes == {"lint": "fixed"}
    assert linted.git("diff", "--name-only", mailed).split() == ["first.txt", "second.txt"]
    fix = linted.head
    assert (mail("Lint", commit=mailed, status=0).outcomes, linted.head) == ({"lint": "fixed"}, fix)
    nightfix("undo", cwd=linted.root, status=0)
    assert (linted.branch, linted.head) == ("topic", mailed)


def test_findings_that_no_fixer_mends_are_listed_and_nothing_is_committed(mail, linted):
    mailed = change(linted, {"new.txt": "spaces  \nTODO this\n"})
    result = mail("Lint", status=1)
    assert (result.outcomes, linted.head, linted.changes) == ({"lint": "unfixed"}, mailed, "")
    assert "new.txt:2: T100 TODO this" in result.out
    linted.git("apply", next(linted.root.glob("agent_space/**/fixers.patch")))


def test_trunks_findings_are_reported_and_left(mail, linted):
    linted.commit("Trunk's", {"shared.txt": "TODO old\n"})
    change(linted, {"shared.txt": "moved down  \nTODO old\n"})
    result = mail("Lint", status=0)
    assert (result.outcomes, linted.read("shared.txt")) == ({"lint": "fixed"}, "moved down\nTODO old\n")
    assert "Trunk has these findings too" in result.err
    assert "shared.txt:2" in result.err


def test_a_clean_change_on_a_trunk_that_is_not(mail, linted):
    mailed = change(linted, {"new.txt": "clean\n"})
    result = mail("Lint", status=1)
    assert (result.outcomes, linted.head, linted.changes) == ({"lint": "unfixed"}, mailed, "")
    assert "old.txt: a fixer would rewrite it" in result.err


def test_a_linter_that_cannot_run_proves_nothing(mail, linted):
    linted.commit("Break the linter", {"lint.py": "raise SystemExit('cannot download the hooks')"})
    change(linted, {"new.txt": "spaces  \n"})
    assert mail("Lint", status=1).outcomes == {"lint": "cannot-verify"}


@pytest.mark.parametrize(
    ("edit", "outcome"),
    [
        ("open('new.txt', 'w').write('spaces\\ndone  \\n')", "fixed"),
        ("open('new.txt', 'w').write('spaces\\nTODO this noqa\\n')", "unfixed"),
        ("open('lint.py', 'w').write('')", "unfixed"),
        ("open('new.txt', 'w').write('TODO that\\n')", "unfixed"),
    ],
    ids=["mends", "silences", "disarms the linter", "fails"],
)
def test_the_agent_gets_the_rest(mail, linted, edit, outcome):
    with_agent(linted, f"import sys; assert 'new.txt:2' in sys.stdin.read(); {edit}")
    mailed = change(linted, {"new.txt": "spaces  \nTODO this\n"})
    assert mail("Lint").outcomes == {"lint": outcome}
    assert (linted.git("rev-list", "--count", f"{mailed}..HEAD"), linted.changes) == (str(int(outcome == "fixed")), "")
    assert linted.read("new.txt") == ("spaces\ndone\n" if outcome == "fixed" else "spaces  \nTODO this\n")


def test_a_forks_commit_needs_consent_and_a_missing_one_is_refused(mail, linted, tmp_path):
    mailed = change(linted, {"new.txt": "spaces  \n"})
    linted.git("update-ref", "refs/pull/1/head", mailed)
    linted.git("switch", "-q", "main")
    linted.git("branch", "-D", "topic")
    clone = linted.clone(tmp_path / "clone")
    assert "has no commit" in mail("Lint", commit="f" * 40, repo=clone, status=2).err
    assert "--trust-commit" in mail("Lint", commit=mailed, repo=clone, status=2).err
    assert clone.branch == "main"
    mail("Lint", "--trust-commit", commit=mailed, repo=clone, status=0)
    assert clone.git("rev-parse", "HEAD^") == mailed


def test_a_build_job_ends_in_the_guilty_commit_and_a_brief(mail, project):
    project.commit("Add the build", {"build.py": COMPILER, "a.c": "int a;\n"})
    project.configure(f'[build]\ncommand = [{PYTHON}, "build.py"]\n')
    guilty = project.commit("Use a new type", {"a.c": "int a;\nbad_t\n"})
    project.commit("Move it down", {"a.c": "int a;\n\nbad_t\n"})
    mailed = project.commit("Unrelated", {"b.c": "int b;\n"})
    result = mail("Build", status=1)
    (failure,) = result.json["failures"]
    assert (failure["outcome"], failure["culprit"], project.head, project.branch) == (
        "unfixed",
        guilty,
        mailed,
        result.json["branch"],
    )
    brief = next(project.root.glob("agent_space/**/brief-job.md")).read_text()
    assert "a.c:3:1: error: unknown type name" in brief
    assert "+bad_t" in brief


def test_infrastructure_and_success_touch_nothing(mail, linted, tmp_path):
    linted.write({"old.txt": "work in progress\n"})
    assert mail("Lint", outcome="succeeded", status=0).json["failures"] == []
    assert not (linted.root / ".git/nightfix").exists()
    with GitHub(tmp_path / "cache") as github:
        github.add_run(linted.head, [("lint", "failure", "##[error]No space left on device\n")])
        result = mail("Lint", status=1, env=github.env)
        github.add_run(linted.head, [], conclusion="success")
        assert "rerun since" in mail("Lint", status=0, env=github.env).out
    assert result.json["failures"][0]["category"] == "infrastructure"
    assert "gh run rerun 7 --failed --repo o/proj" in result.out
    assert (linted.git("branch"), linted.changes) == ("* main", "M old.txt")


def test_with_github_unreachable_the_failure_is_found_here(mail, linted):
    change(linted, {"new.txt": "spaces  \n"})
    result = mail("CI", status=0, env={"GH_TOKEN": ""})
    assert result.outcomes == {"job": "fixed"}
    assert "could not be reached" in result.out


def test_a_mail_that_says_nothing_leads_to_the_failing_tests(mail, project):
    passing = (
        "import unittest\nclass TestA(unittest.TestCase):\n    def test_x(self):\n        self.assertEqual(1, 1)\n"
    )
    project.commit("Add a test", {"test_a.py": passing})
    assert mail("CI", status=1).outcomes == {"job": "cannot-verify"}
    change(project, {"test_a.py": passing.replace("1, 1", "1, 2")})
    assert mail("CI", status=1).outcomes == {"test_x": "unfixed"}


def with_logs(mail, project, folder, jobs, status):
    with GitHub(folder / "cache") as github:
        github.add_run(project.head, [(name, "failure", log) for name, log in jobs.items()])
        return mail("CI", status=status, env=github.env)


def test_a_python_linter_gets_only_python(mail, project):
    project.configure(f'lint.command = [{PYTHON}, "-m", "ruff", "format", "--no-cache"]\n')
    mailed = change(project, {"b.py": "y=1\n", "requirements.txt": "scikit-learn>=1.0\n"})
    mail("Lint", status=0)
    assert project.git("diff", "--name-only", mailed) == "b.py"


@pytest.mark.parametrize(
    ("finding", "outcome"),
    [
        (" error: Incompatible types in assignment  [assignment]", "cannot-verify"),
        ("9: F401 `os` imported but unused", "cannot-verify"),
        ("11: W291 trailing whitespace", "fixed"),
    ],
)
def test_a_lint_job_is_fixed_only_if_cis_finding_is(mail, project, tmp_path, finding, outcome):
    project.configure(f'lint.command = [{PYTHON}, "-m", "ruff", "format", "--no-cache"]\n')
    change(project, {"b.py": "y: int = z  \n"})
    result = with_logs(mail, project, tmp_path, {"lint": f"b.py:1:{finding}\n"}, int(outcome != "fixed"))
    assert result.outcomes == {"lint": outcome}


def test_a_new_finding_in_the_place_of_an_old_one_is_the_changes(mail, linted):
    linted.commit("Old", {"a.txt": "TODO 1\n"})
    change(linted, {"a.txt": "TODO 2\n", "b.txt": "spaces  \n"})
    assert mail("Lint", status=1).outcomes == {"lint": "unfixed"}


def test_a_linter_that_fails_for_no_file_on_trunk_too_proves_nothing(mail, linted):
    linted.commit("Break", {"lint.py": linted.read("lint.py").replace("sys.exit(failed)", "sys.exit('bad settings')")})
    mailed = change(linted, {"old.txt": "spaces  \n"})
    assert (mail("Lint", status=1).outcomes, linted.head) == ({"lint": "cannot-verify"}, mailed)


def test_a_job_that_failed_in_another_way_is_not_passed_over(mail, project, tmp_path):
    project.commit("Add", {"test_a.py": "def test_a(): pass\n"})
    jobs = {"lint": "It went wrong.\n", "test": "FAILED test_a.py::test_a - assert 0\n"}
    result = with_logs(mail, project, tmp_path, {**jobs, "all green": "Process completed with exit code 1.\n"}, 1)
    assert result.outcomes == {"test_a": "not-reproduced"}
    [warning] = [each for each in result.json["warnings"] if "another way" in each]
    assert '"lint"' in warning and "/runs/7/job/1" in warning


@pytest.fixture
def compiled(project):
    project.commit("Add the build", {"build.py": COMPILER, "a.c": "int a;\n"})
    project.configure(f'[build]\ncommand = [{PYTHON}, "build.py"]\n')
    project.commit("Break", {"a.c": "bad_t\n"})
    return project


def test_another_build_error_than_cis_blames_nobody(mail, compiled, tmp_path):
    result = with_logs(mail, compiled, tmp_path, {"build": "z.c:1:1: error: expected ';' before 'int'\n"}, 1)
    assert (result.outcomes, result.json["failures"][0]["culprit"]) == ({"build": "cannot-verify"}, None)


def test_a_build_that_trunk_has_mended_is_fixed_there(mail, compiled):
    mailed = compiled.head
    compiled.commit("Mend", {"a.c": "int a;\n"})
    assert mail("Build", commit=mailed, status=0).outcomes == {"build": "fixed-on-trunk"}


def test_a_lint_fix_is_exported_to_the_branch_that_failed(nightfix, mail, linted, tmp_path):
    mailed = change(linted, {"b.txt": "spaces  \n"})
    linted.git("switch", "-q", "main")
    clone = linted.clone(tmp_path / "clone")
    mail("Lint", commit=mailed, repo=clone, status=0)
    [fix] = nightfix("export", "--json", cwd=clone.root, status=0).json["fixes"]
    subprocess.run(fix["push_command"], shell=True, check=True)
    assert (fix["placement"], linted.git("rev-parse", "topic")) == ("on-change", clone.head)


def test_a_dry_run_shows_the_linter(mail, linted):
    assert "lint.py" in " ".join(mail("Lint", "--dry-run", status=0).json["plan"])
    assert linted.branch == "main"
