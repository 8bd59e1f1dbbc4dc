import json

import pytest
from small_projects import STALE, WRONG, add_calc, script_setting, write_report
from support import Project


def run(nightfix, project, report, *options, status=None, env=None):
    return nightfix("run", report, "--json", *options, cwd=project.root, status=status, env=env)


def test_a_stale_expected_failure_is_fixed_in_one_commit(nightfix, project):
    base = add_calc(project)
    before = project.read("test_calc.py")
    project.write({"notes.txt": "mine"})

    result = run(nightfix, project, write_report(project, STALE, commit=base), status=0)

    assert project.branch == result.json["branch"] == "fix-20260304"
    assert project.git("rev-parse", "HEAD^") == base
    assert result.json["failures"][0]["commit"] == project.head
    assert result.json["failures"][0]["category"] == "stale-skip"
    assert result.outcomes == {"test_add": "fixed"}
    assert project.read("test_calc.py") == before.replace("    @unittest.expectedFailure\n", "")
    message = project.git("log", "-1", "--format=%B")
    headings = [line for line in message.splitlines() if line.startswith("## ")]
    assert headings == ["## Motivation", "## Solution", "## Test plan"]
    assert "[xpu]" not in message
    assert "No linter is set" in message
    assert project.changes == "?? notes.txt"
    assert "test_add" in next((project.root / "agent_space/nightfix").glob("*.md")).read_text().replace("\\", "")


def test_each_failure_gets_its_own_outcome(nightfix, project):
    add_calc(project)
    others = [f"FAILED test_calc.py::TestCalc::{name}" for name in ("test_zero", "test_gone")]
    result = run(nightfix, project, write_report(project, STALE, WRONG, *others, "FAILED no.py::A::test_b"), status=1)
    assert result.outcomes == {
        "test_add": "fixed",
        "test_halve": "unfixed",
        "test_zero": "not-reproduced",
        "test_gone": "cannot-verify",
        "test_b": "cannot-verify",
    }
    assert "2.0 != 3" in nightfix("brief", "test_halve", cwd=project.root, status=0).out
    assert nightfix("status", "--json", cwd=project.root, status=0).outcomes == result.outcomes


def test_a_failure_with_another_error_than_the_reported_one_is_not_called_fixed(nightfix, project):
    base = add_calc(project)
    report = write_report(project, "FAILED test_calc.py::TestCalc::test_add - KeyError: 'stride'")
    assert run(nightfix, project, report, status=1).outcomes == {"test_add": "needs-review"}
    assert project.head == base


@pytest.mark.parametrize(
    ("prepare", "words"),
    [
        (lambda project: write_report(project).write_text(""), "report"),
        (lambda project: write_report(project, STALE, commit="0123abcdef" * 4), "no commit 0123abcdef"),
        (lambda project: project.write({"calc.py": "mine\n"}), "uncommitted changes: calc.py"),
        (lambda project: project.configure('[lint]\ncommand = ["no-such-linter"]\n'), "no-such-linter"),
    ],
    ids=["empty", "unknown commit", "dirty", "no linter"],
)
def test_a_refusal_changes_nothing(nightfix, project, prepare, words):
    add_calc(project)
    report = write_report(project, STALE)
    prepare(project)
    before = project.head, project.changes, project.git("branch"), project.read("calc.py")
    result = run(nightfix, project, report, status=2)
    assert words in result.json["error"] + result.json["next_step"]
    assert (project.head, project.changes, project.git("branch"), project.read("calc.py")) == before


def test_a_failed_build_stops_the_run_with_its_first_error(nightfix, project):
    script_setting(project, "build", "print('k.cpp:3:1: error: no such type'); print('done'); raise SystemExit(1)")
    head = add_calc(project)
    result = run(nightfix, project, write_report(project, STALE), status=2)
    assert "k.cpp:3:1: error: no such type" in result.json["error"]
    nightfix("undo", cwd=project.root, status=0)
    assert (project.branch, project.head, project.changes, project.git("branch")) == ("main", head, "", "* main")


def test_a_green_report_does_nothing(nightfix, project):
    report = write_report(project, "===== 12 passed in 3.1s =====")
    assert run(nightfix, project, report, status=0).json["failures"] == []
    assert project.git("branch") == "* main"


def test_a_dry_run_leaves_every_file_alone(nightfix, project):
    add_calc(project)
    report = write_report(project, STALE)

    def files():
        return {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}

    before = files()
    result = nightfix("run", report, "--dry-run", cwd=project.root, status=0)
    assert "fix-20260304" in result.out
    assert "test_add" in result.out
    assert files() == before


def test_the_same_report_again_adds_no_commit_and_overwrites_no_branch(nightfix, project):
    base = add_calc(project)
    project.git("branch", "fix-20260304", "HEAD^")
    report = write_report(project, STALE, WRONG, commit=base)
    first = run(nightfix, project, report, status=1)
    tip = project.head
    for _ in range(2):
        assert run(nightfix, project, report, status=1).outcomes == first.outcomes
        assert (project.branch, project.head) == ("fix-20260304-2", tip)
        nightfix("undo", cwd=project.root, status=0)
        assert (project.branch, project.head) == ("main", base)
    assert project.git("rev-parse", "fix-20260304") == project.git("rev-parse", "main^")


def test_an_unknown_author_needs_consent_and_cannot_change_the_settings(nightfix, project, tmp_path):
    add_calc(project)
    clone = project.clone(tmp_path / "clone")
    project.git("checkout", "-q", "--detach")
    stranger = project.configure(f'[build]\ncommand = ["touch", {json.dumps(str(tmp_path / "ran"))}]\n')
    project.git("update-ref", "refs/pull/7/head", stranger)
    report = write_report(project, STALE, commit=stranger[:12])
    assert "--trust-commit" in run(nightfix, clone, report, status=2).json["next_step"]
    assert run(nightfix, clone, report, "--trust-commit", status=0).outcomes == {"test_add": "fixed"}
    nightfix("build", cwd=clone.root, status=0)
    assert not (tmp_path / "ran").exists()


def test_the_commit_of_a_nightly_wheel_is_mapped_to_trunk(nightfix, project):
    real = add_calc(project)
    project.git("checkout", "-q", "--orphan", "nightly")
    synthetic = project.commit(f"2026-03-04 nightly release ({real})")
    project.git("checkout", "-q", "main")
    run(nightfix, project, write_report(project, STALE, commit=synthetic), status=0)
    assert project.git("rev-parse", "HEAD^") == real


@pytest.mark.parametrize("kind", ["spaces", "detached", "shallow", "blobless", "unreachable"])
def test_unusual_clones_work(nightfix, project, tmp_path, kind):
    base = add_calc(project)
    project.commit("Later", {"README": "later"})
    project.git("config", "uploadpack.allowFilter", "true")
    options = {"shallow": ["--depth=1"], "blobless": ["--filter=blob:none"]}.get(kind, [])
    clone = project.clone(tmp_path / ("a b's $clone" if kind == "spaces" else "clone"), *options)
    if kind == "detached":
        clone.git("checkout", "-q", "--detach")
        clone.commit("On no branch", {"mine.txt": "mine"})
    if kind == "unreachable":
        clone.git("remote", "set-url", "origin", tmp_path / "gone")
    start = clone.branch, clone.head

    result = run(nightfix, clone, write_report(project, STALE, commit=base), status=0)

    assert clone.git("rev-parse", "HEAD^") == base
    assert bool(result.json["warnings"]) == (kind == "unreachable")
    assert clone.git("for-each-ref", "--contains", start[1])
    nightfix("undo", cwd=clone.root, status=0)
    assert (clone.branch, clone.head) == start


def test_an_ignored_file_is_never_overwritten_by_a_checkout(nightfix, project):
    add_calc(project)
    old = project.commit("Track it", {"local.cfg": "theirs"})
    project.commit("Drop it", {"local.cfg": None})
    project.commit("Ignore it", {".gitignore": "local.cfg\n"})
    project.write({"local.cfg": "mine"})
    assert "local.cfg" in run(nightfix, project, write_report(project, STALE, commit=old), status=2).json["error"]
    assert project.read("local.cfg") == "mine"


@pytest.mark.parametrize(
    ("hook", "words"),
    [("echo not on Wednesdays; exit 1", "not on Wednesdays"), ("echo >>test_calc.py; git add test_calc.py", "hook")],
    ids=["refuses", "rewrites"],
)
def test_a_commit_hook_that_interferes_leaves_no_commit(nightfix, project, hook, words):
    base = add_calc(project)
    script = project.root / ".git/hooks/pre-commit"
    script.write_text(f"#!/bin/sh\n{hook}\n")
    script.chmod(0o755)
    assert words in run(nightfix, project, write_report(project, STALE), status=2).json["error"]
    assert (project.head, project.changes) == (base, "")
    script.unlink()
    assert nightfix("resume", "--json", cwd=project.root, status=0).outcomes == {"test_add": "fixed"}


def test_tokens_reach_no_file_and_no_commit(nightfix, project):
    script_setting(project, "build", "import os; print(dict(os.environ))")
    add_calc(project)
    leaking = "import os\ndef test_leak():\n    print(dict(os.environ))\n    raise KeyError(os.environ['MY_TOKEN'])\n"
    project.commit("Leak", {"test_leak.py": leaking, "ci.env": "export MY_TOKEN=0VmcjV2c$(echo -9f3a)\n"})
    project.commit("Source it", {"nightfix.toml": 'env_file = "ci.env"\n' + project.read("nightfix.toml")})
    report = write_report(project, STALE, "FAILED test_leak.py::test_leak")
    secrets = {"GH_TOKEN": "ghp_0123456789", "CUSTOMER": "Zx81-kept-private"}
    result = run(nightfix, project, report, status=1, env=secrets)
    written = [path for folder in ("agent_space", ".git/nightfix") for path in (project.root / folder).rglob("*")]
    texts = [result.out, result.err, project.git("log", "-1")]
    texts += [path.read_text(errors="replace") for path in written if path.is_file()]
    assert any("MY_TOKEN" in text for text in texts)
    assert not any(secret in text for text in texts for secret in ("0VmcjV2c-9f3a", *secrets.values()))


def test_a_token_in_the_report_reaches_no_summary(nightfix, project):
    project.commit("Add", {"test_a.py": "def test_a(): pass\n"})
    report = "FAILED test_a.py::test_a - RuntimeError: 401 for key=made-up-value\n"
    nightfix("run", "-", cwd=project.root, stdin=report, env={"SERVICE_TOKEN": "made-up-value"}, status=0)
    summaries = "".join(path.read_text() for path in project.root.glob("agent_space/nightfix/summary-*"))
    assert "401 for key" in summaries and "made-up-value" not in summaries


def test_outside_a_checkout_the_error_names_the_next_step(nightfix, tmp_path):
    report = write_report(Project(tmp_path / "nowhere"), STALE)
    result = nightfix("run", report, cwd=tmp_path, status=2, env={"GIT_CEILING_DIRECTORIES": str(tmp_path.parent)})
    assert "--repo" in result.err
