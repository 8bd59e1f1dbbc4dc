import json
import sys

import pytest
from support import Project

# The build copies the values, so a test that ran without a rebuild would see another commit's.
BUILD = """
import os, pathlib, shutil, signal, subprocess, sys
log = pathlib.Path(".git/builds")
head = subprocess.run(["git", "rev-parse", "HEAD"], capture_output=True, text=True).stdout
if os.environ.get("KILL_AT") == str(len(log.read_text().split()) if log.exists() else 0):
    os.kill(os.getppid(), signal.SIGKILL)
    sys.exit(1)
log.open("a").write(head)
if os.path.exists("broken"):
    sys.exit("error: broken")
shutil.rmtree("build", ignore_errors=True)
shutil.copytree("src", "build")
if os.path.exists("pin.txt"):
    shutil.copytree("ops/src", "build", dirs_exist_ok=True)
"""
HEAD = "import pathlib\nimport unittest\n\n\nclass TestValues(unittest.TestCase):\n"
TEST = '    def test_{0}(self):\n        self.assertEqual(pathlib.Path("build/{0}").read_text(), "1")\n'
TESTS = HEAD + TEST.format("lerp") + TEST.format("clamp")
LERP, CLAMP = (f"test_values.py::TestValues::test_{name}" for name in ("lerp", "clamp"))


@pytest.fixture
def repo(project):
    project.configure(f'[build]\ncommand = [{json.dumps(sys.executable)}, "-S", "build.py"]\n')
    project.good = project.commit(
        "Add", {"build.py": BUILD, "test_values.py": TESTS, "src/lerp": "1", "src/clamp": "1"}
    )
    return project


def fill(project, count):
    for _ in range(count):
        project.commit("Work", {"other": project.head})
    return project.head


def builds(repo):
    return repo.read(".git/builds").split()


@pytest.fixture
def bisect(nightfix, repo):
    def search(*arguments, status=0, **options):
        before = (repo.branch, repo.head, repo.changes)
        result = nightfix("bisect", "--good", repo.good, "--json", *arguments, cwd=repo.root, status=status, **options)
        assert (repo.branch, repo.head, repo.changes) == before
        return result

    return search


def test_two_culprits_cost_two_builds_each(bisect, repo):
    fill(repo, 6)
    first = repo.commit("One", {"src/lerp": "2"})
    fill(repo, 9)
    second = repo.commit("Two", {"src/clamp": "2"})
    fill(repo, 5)
    found = bisect(LERP, CLAMP).json
    assert [(each["test"], each["commit"]) for each in found["culprits"]] == [(LERP, first), (CLAMP, second)]
    assert found["builds"] == len(builds(repo)) <= 5


def test_an_unbuildable_commit_is_not_blamed(bisect, repo):
    fill(repo, 2)
    oldest = repo.commit("Break the build", {"broken": ""})
    repo.commit("Change", {"src/lerp": "2"})
    newest = repo.commit("Mend the build", {"broken": None})
    fill(repo, 2)
    [culprit] = bisect(LERP, status=1).json["culprits"]
    assert (culprit["commit"], culprit["range"]) == (None, {"oldest": oldest, "newest": newest})


def test_a_machine_that_builds_nothing_is_noticed_early(bisect, repo):
    repo.good = repo.commit("Break the build", {"broken": ""})
    fill(repo, 12)
    assert "none of the commits" in bisect(LERP, status=2).err
    assert len(builds(repo)) <= 4


@pytest.mark.slow
def test_a_flaky_test_gets_its_true_culprit(bisect, repo):
    count = "    def setUp(self):\n        with open('.git/runs', 'a') as runs:\n"
    flake = count + "            runs.write('x')\n            self.assertNotEqual(runs.tell() % 5, 1, 'by chance')\n"
    repo.good = repo.commit("Flake", {"test_values.py": TESTS + flake})
    fill(repo, 2)
    guilty = repo.commit("Change", {"src/lerp": "2"})
    fill(repo, 2)
    assert bisect(LERP).json["culprits"][0]["commit"] == guilty


def test_an_earlier_break_of_the_file_is_not_blamed(bisect, repo):
    repo.commit("Work on test_lerp", {"test_values.py": "import gone\n" + TESTS.replace('"1"', "'1'")})
    fill(repo, 3)
    repo.commit("Mend", {"test_values.py": TESTS.replace('"1"', "'1'")})
    guilty = repo.commit("Change", {"src/lerp": "2"})
    assert bisect(LERP).json["culprits"][0]["commit"] == guilty


def test_the_ends_are_not_taken_on_trust(bisect, repo):
    repo.good = repo.commit("Change", {"src/lerp": "2"})
    fill(repo, 2)
    older, passing = bisect(LERP, CLAMP, status=1).json["culprits"]
    assert (older["commit"], passing["commit"]) == (None, None)
    assert "already" in older["note"] and "does not fail" in passing["note"]


def test_a_merge_is_searched_inside(bisect, repo):
    repo.git("switch", "-qc", "topic")
    guilty = repo.commit("Change", {"src/lerp": "2"})
    repo.commit("More", {"more": ""})
    repo.git("switch", "-q", "main")
    fill(repo, 2)
    repo.git("merge", "-q", "--no-ff", "topic")
    assert bisect(LERP).json["culprits"][0]["commit"] == guilty


def test_a_pin_move_is_followed(bisect, repo):
    ops = Project.create(repo.root / "ops")
    repo.configure('[nested]\npath = "ops"\npin = "pin.txt"\n')
    repo.good = repo.commit(
        "Pin", {"pin.txt": ops.commit("Add", {"src/lerp": "1"}), ".gitignore": "/ops\n/build\n__*\n"}
    )
    fill(ops, 2)
    guilty = ops.commit("Change", {"src/lerp": "2"})
    move = repo.commit("Move the pin", {"pin.txt": fill(ops, 2)})
    fill(repo, 2)
    before = (ops.branch, ops.head)
    [culprit] = bisect(LERP).json["culprits"]
    assert (culprit["commit"], culprit["nested"], culprit["pin_move"]) == (guilty, True, move)
    assert (ops.branch, ops.head) == before


@pytest.mark.parametrize("again", ["bisect", "resume", "undo"])
def test_a_kill_repeats_no_build_and_loses_no_place(nightfix, repo, again):
    fill(repo, 3)
    guilty = repo.commit("Change", {"src/lerp": "2"})
    tip = fill(repo, 3)
    command = ["bisect", "--good", repo.good, "--bad", "HEAD", LERP]
    nightfix(*command, cwd=repo.root, env={"KILL_AT": "1"}, status=-9)
    assert repo.branch == ""
    result = nightfix(*(command if again == "bisect" else [again]), "--json", cwd=repo.root, status=0)
    assert (repo.branch, repo.head) == ("main", tip)
    if again != "undo":
        assert result.json["culprits"][0]["commit"] == guilty
        assert len(builds(repo)) == len(set(builds(repo)))


def test_a_budget_gives_a_range_and_the_search_goes_on(bisect, repo):
    fill(repo, 3)
    guilty = repo.commit("Change", {"src/lerp": "2"})
    fill(repo, 3)
    assert bisect(LERP, "--builds", 1, status=1).json["culprits"][0]["range"]
    assert bisect(LERP).json["culprits"][0]["commit"] == guilty
    assert len(builds(repo)) == 2


def test_bad_input_is_refused_before_any_build(bisect, repo):
    assert "not an ancestor" in bisect(LERP, status=2).err
    fill(repo, 2)
    assert "test_gone.py" in bisect("test_gone.py::T::test_x", status=2).err
    repo.write({"src/lerp": "mine"})
    assert "src/lerp" in bisect(LERP, status=2).err
    assert not (repo.root / ".git/builds").exists()


def run(nightfix, repo):
    report = f"Commit: {repo.head}\nFAILED {LERP} - AssertionError: '2' != '1'\n"
    return nightfix("run", "-", "--json", cwd=repo.root, stdin=report, status=1).json


def test_run_names_the_culprit_and_ends_on_a_fresh_build(nightfix, repo):
    fill(repo, 3)
    guilty = repo.commit("Change", {"src/lerp": "2"})
    tip = fill(repo, 3)
    [failure] = run(nightfix, repo)["failures"]
    assert (failure["culprit"], failure["category"]) == (guilty, "upstream-regression")
    assert repo.branch.startswith("fix-") and builds(repo)[-1] == tip
    brief = nightfix("brief", cwd=repo.root, status=0).out
    assert all(part in brief for part in (guilty, "\n+2", "def test_lerp", "TestValues.test_lerp", "`src/lerp`"))


def test_run_keeps_to_its_budget(nightfix, repo):
    repo.configure("[search]\nbuilds = 2\n")
    fill(repo, 3)
    repo.commit("Change", {"src/lerp": "2"})
    fill(repo, 3)
    assert run(nightfix, repo)["failures"][0]["culprit"] is None
    assert len(builds(repo)) <= 3
