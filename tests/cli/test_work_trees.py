"""Work trees as people really have them: staged versions, modes, links, submodules, line ends and bytecode."""

import os
import subprocess
import sys

import pytest
from support import Project

TEST = "test_calc.py::T::test_halve"
TESTS = """
    import unittest
    from calc import halve
    class T(unittest.TestCase):
        def test_halve(self): self.assertEqual(halve(6), 3)
"""
WRONG, RIGHT = (f"def halve(a):\n    return a / {divisor}\n" for divisor in (3, 2))


@pytest.fixture
def calc(project):
    project.commit("Add", {"calc.py": WRONG, "test_calc.py": TESTS})
    return project


@pytest.fixture
def verify(nightfix, calc):
    return lambda status, **options: nightfix("verify", TEST, cwd=calc.root, status=status, **options)


def executable(project, name, text):
    project.write({name: "#!/bin/sh\n" + text})
    (project.root / name).chmod(0o755)


def run_agent(nightfix, project, script, status):
    (project.root.parent / "agent.sh").write_text(script)
    project.configure('[agent]\ncommand = ["sh", "../agent.sh"]\ntries = 1\n')
    report = f"Commit: {project.head}\nFAILED {TEST} - AssertionError: 2.0 != 3\n"
    return nightfix("run", "-", cwd=project.root, stdin=report, status=status)


def test_a_refused_commit_leaves_the_edit_and_the_index_as_they_were(calc, verify):
    executable(calc, ".git/hooks/pre-commit", "exit 1\n")
    calc.write({"two.py": "TWO = 2\n", "calc.py": "from two import TWO\n" + RIGHT})
    calc.git("add", "two.py")
    before = calc.changes
    assert "git refused" in verify(2).err
    assert (calc.changes, calc.read("two.py")) == (before, "TWO = 2\n")


def test_status_tells_how_to_get_an_edit_back_after_a_kill(nightfix, calc, verify):
    calc.configure('build.command = ["sh", "-c", "kill -9 $PPID"]\n')
    calc.write({"calc.py": RIGHT})
    verify(-9)
    assert "puts your files back" in nightfix("status", cwd=calc.root, status=0).err
    nightfix("undo", cwd=calc.root, status=0)
    assert calc.read("calc.py") == RIGHT


def test_a_staged_version_that_the_commit_replaces_is_saved(calc, verify):
    calc.write({"calc.py": WRONG + "# precious\n"})
    calc.git("add", "calc.py")
    calc.write({"calc.py": RIGHT})
    verify(0)
    assert "+# precious" in next(calc.root.glob("agent_space/nightfix/set-aside/staged-*")).read_text()


def test_verify_refuses_during_a_merge(calc, verify):
    calc.git("switch", "-qc", "other")
    calc.commit("Other", {"other.txt": ""})
    calc.git("switch", "-q", "main")
    calc.git("merge", "--no-ff", "--no-commit", "other")
    calc.write({"calc.py": RIGHT})
    before = calc.changes
    assert "merge" in verify(2).err
    assert calc.changes == before


def test_a_rename_and_a_new_script_are_committed_with_their_modes(calc, verify):
    executable(calc, "old.sh", "")
    calc.git("add", "old.sh")
    calc.commit("Script")
    calc.git("mv", "old.sh", "new.sh")
    executable(calc, "two.sh", "echo 2\n")
    calc.git("add", "two.sh")
    calc.write({"calc.py": 'import os\ndef halve(a):\n    return a / int(os.popen("./two.sh").read())\n'})
    verify(0)
    assert calc.git("ls-tree", "HEAD", "old.sh", "new.sh", "two.sh").count("100755") == 2
    assert calc.changes == ""


@pytest.mark.parametrize(
    ("file", "text", "use"),
    [("two/__init__.py", "TWO = 2", "from two import TWO"), ("two.json", "2", 'TWO = int(open("two.json").read())')],
)
def test_an_edit_that_needs_an_untracked_file_is_refused(calc, verify, file, text, use):
    calc.write({file: text, "calc.py": f"{use}\ndef halve(a):\n    return a / TWO\n"})
    assert file in verify(2).err


def test_an_edit_that_git_overlooks_is_refused(calc, verify):
    calc.commit("Add", {"local.py": "A = 1\n"})
    calc.git("update-index", "--skip-worktree", "local.py")
    calc.write({"local.py": "A = 2\n", "calc.py": RIGHT})
    assert "local.py" in verify(2).err


def test_a_file_committed_with_crlf_is_committed_so_again(calc, verify):
    calc.commit("CRLF", {"calc.py": WRONG.replace("\n", "\r\n")})
    calc.git("config", "core.autocrlf", "input")
    (calc.root / "calc.py").write_bytes(RIGHT.replace("\n", "\r\n").encode())
    verify(0)
    assert calc.git("diff", "--shortstat", "HEAD^").endswith("1 insertion(+), 1 deletion(-)")


def test_a_linter_may_rewrite_a_file_that_git_would_check_out_with_crlf(calc, verify):
    calc.configure('lint.command = ["sed", "-i", "s/ *$//"]\n')
    calc.git("config", "core.autocrlf", "true")
    calc.write({"calc.py": RIGHT.replace("2\n", "2  \n")})
    verify(0)
    assert (calc.root / "calc.py").read_bytes() == RIGHT.encode()


def test_no_stale_bytecode_is_left_for_the_user(calc, verify):
    calc.write({"calc.py": RIGHT})
    verify(0, env={"PYTHONDONTWRITEBYTECODE": ""})
    assert subprocess.run([sys.executable, "-m", "unittest", "-q"], cwd=calc.root).returncode == 0


def test_a_built_modules_bytecode_hides_no_edit(nightfix, calc):
    # One time for every version, as for builds within a second.
    calc.configure(
        'build.command = ["sh", "-c", "mkdir -p build && cp calc.py build && touch -r ../time build/calc.py"]\n'
    )
    calc.commit("Use the build", {"test_calc.py": TESTS.replace("from calc", "from build.calc"), "calc.py": RIGHT})
    time = calc.root.parent / "time"
    time.touch()
    nightfix("test", TEST, cwd=calc.root, env={"PYTHONDONTWRITEBYTECODE": ""}, status=0)
    os.utime(next(calc.root.glob("build/__pycache__/calc.*")), ns=(0, time.stat().st_mtime_ns))
    calc.write({"calc.py": WRONG})
    nightfix("test", TEST, cwd=calc.root, status=1)


def test_an_untracked_source_that_is_saved_during_the_build_is_built(nightfix, calc):
    script = "mkdir -p build; cp local.py build/calc.py; test -e ../saved || { cp calc.py local.py; touch ../saved; }"
    calc.configure(f'build.command = ["sh", "-c", "{script}"]\n')
    calc.commit("Use the build", {"test_calc.py": TESTS.replace("from calc", "from build.calc")})
    calc.write({"local.py": RIGHT})
    assert "Building again" in nightfix("test", TEST, cwd=calc.root, status=1).err


def test_a_source_that_each_build_generates_costs_one_more_build_once(nightfix, calc):
    calc.configure('build.command = ["sh", "-c", "sleep 0.02; cp calc.py version.py"]\n')
    calc.write({"version.py": ""})
    for text, builds in ((RIGHT, 2), (WRONG, 1)):
        calc.write({"calc.py": text})
        assert nightfix("build", "--json", cwd=calc.root, status=0).json["builds"] == builds


def test_an_agents_new_package_joins_its_edit(nightfix, calc):
    script = "mkdir two; echo 'TWO = 2' > two/__init__.py; sed -i 's|/ 3|/ TWO|; 1i from two import TWO' calc.py"
    run_agent(nightfix, calc, script, 0)
    assert "two/__init__.py" in calc.git("show", "--stat")


@pytest.mark.parametrize("script", ["rm tool.sh", "ln -sfn right.py link.py", "rm link.py; echo > link.py"])
def test_modes_and_links_are_put_back_after_an_agent(nightfix, calc, script):
    executable(calc, "tool.sh", "")
    (calc.root / "link.py").symlink_to("calc.py")
    calc.git("add", "tool.sh", "link.py")
    calc.commit("Add", {"right.py": RIGHT})
    run_agent(nightfix, calc, script, 1)
    assert calc.changes == ""


@pytest.fixture
def library(calc, tmp_path):
    """A submodule at a commit that works, whose next commit does not."""
    origin = Project.create(tmp_path / "library")
    origin.commit("Good", {"divisor.py": "D = 2\n"})
    origin.commit("Bad", {"divisor.py": "D = 30\n"})
    calc.git("submodule", "add", "-q", origin.root, "library")
    inner = Project(calc.root / "library")
    inner.git("checkout", "-q", "HEAD^")
    calc.git("add", "library")
    calc.commit("Use it", {"calc.py": "from library.divisor import D\ndef halve(a):\n    return a / D\n"})
    return inner


def test_submodules_follow_a_search_that_builds_nothing(nightfix, calc, library):
    good = calc.head
    library.git("checkout", "-q", "main")
    calc.git("add", "library")
    guilty = calc.commit("Move the library")
    calc.commit("More", {"more": ""})
    found = nightfix("bisect", "--json", "--good", good, "--bad", "HEAD", TEST, cwd=calc.root, status=0).json
    assert (found["culprits"][0]["commit"], calc.changes) == (guilty, "")


def test_a_commit_in_a_submodule_is_not_checked_out_from_under_its_author(nightfix, calc, library):
    calc.configure('build.command = ["true"]\n')
    mine = library.commit("Mine", {"divisor.py": "D = 7\n"})
    library.git("reset", "-q")
    assert "library has a commit" in nightfix("test", TEST, cwd=calc.root, status=2).err
    assert library.head == mine


def test_a_staged_submodule_move_is_not_left_out_of_a_fix(calc, library, verify):
    library.commit("Mine", {"divisor.py": "D = 2\nTWO = 2\n"})
    calc.git("add", "library")
    calc.write({"calc.py": "from library.divisor import TWO\ndef halve(a):\n    return a / TWO\n"})
    assert "submodule's move is staged" in verify(2).err


def test_submodules_catch_up_after_a_kill(nightfix, calc, library):
    good = calc.head
    library.git("checkout", "-q", "main")
    calc.git("add", "library")
    calc.commit("Move the library")
    # The hook's grandparent is nightfix.
    executable(calc, ".git/hooks/post-checkout", 'rm "$0"; kill -9 $(cut -d" " -f4 /proc/$PPID/stat)\n')
    nightfix("run", "-", cwd=calc.root, stdin=f"Commit: {good}\nFAILED {TEST}\n", status=-9)
    nightfix("resume", cwd=calc.root)
    assert (calc.head, calc.changes) == (good, "")


def test_an_edit_that_is_partly_in_a_submodule_is_refused(calc, library, verify):
    library.write({"divisor.py": "D = 2\nTWO = 2\n"})
    calc.write({"calc.py": "from library.divisor import TWO\ndef halve(a):\n    return a / TWO\n"})
    assert "submodule" in verify(2).err
