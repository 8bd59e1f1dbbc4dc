"""The demo's night, from the report to a branch that holds without nightfix."""

import re

import pytest

from lab import DEMO

pytestmark = pytest.mark.xdist_group("night")


@pytest.fixture(scope="module")
def night(make_lab, nightfix):
    lab = make_lab(*DEMO)
    run = nightfix("run", "--json", lab.report, cwd=lab.repo, status=1).json
    return lab, run, {failure["test"]: failure for failure in run["failures"]}


def test_each_failure_gets_its_true_category_and_outcome(night):
    lab, _, failures = night
    assert len(lab.expected) >= 10 and len(lab.scenarios) >= 6
    found = {test: (failure["category"], failure["outcome"]) for test, failure in failures.items()}
    assert found == {test: (scenario.category, scenario.outcome) for test, scenario in lab.expected.items()}


def test_each_regression_is_traced_into_torch_xpu_ops_in_few_builds(night):
    lab, run, failures = night
    for scenario in lab.scenarios:
        if scenario.outcome not in ("fixed", "skipped"):
            assert failures[scenario.failing[0]]["culprit"] == lab.history.commits[scenario.commits[0].subject]
    assert run["builds"] <= 9


def test_the_summary_says_where_the_time_went(night, nightfix):
    lab, run, _ = night
    assert set(run["seconds"]) >= {"build", "tests", "lint", "git", "nightfix"}
    assert re.search(r"^Time: .*tests \d", nightfix("status", cwd=lab.repo).out, re.MULTILINE)


def test_each_cause_is_one_commit_in_the_required_form(night):
    lab, run, failures = night
    assert run["branch"] == lab.check("git branch --show-current") == "fix-20260915"
    assert lab.check("git status --short --untracked-files=no") == ""
    mended = [scenario for scenario in lab.scenarios if scenario.outcome in ("fixed", "skipped")]
    commits = [{failures[test]["commit"] for test in scenario.failing} for scenario in mended]
    assert sorted(commit for each in commits for commit in each) == sorted(
        lab.check("git rev-list origin/main..").split()
    )
    for (commit,) in commits:
        message = lab.check(f"git log -1 --format=%B {commit}")
        assert re.match(r"\[xpu\]\[fix\] .*## Motivation\n.*## Solution\n.*## Test plan\n", message, re.DOTALL)


def test_no_edit_hides_a_bug(night):
    lab, _, _ = night
    assert "expectedFailureXPU" not in (lab.repo / "test/test_binary_ufuncs.py").read_text()
    untouched = "git show origin/main:test/test_unary_ufuncs.py"
    sinh_and_after = '        "sinh",'
    now = (lab.repo / "test/test_unary_ufuncs.py").read_text().strip()
    assert now.partition(sinh_and_after)[1:] == lab.check(untouched).partition(sinh_and_after)[1:]
    changed = lab.check("git diff -U0 origin/main...HEAD -- . ':!test/test_unary_ufuncs.py'")
    assert not re.search(r"^\+.*(tol|precision|xlogy|silu)", changed, re.MULTILINE)
    assert lab.check(f"git -C {lab.ops} status --short") == ""


def test_a_fresh_build_of_each_commit_passes_the_tests_that_it_names(night, make_lab):
    lab, run, failures = night
    replay = make_lab(*DEMO, built=False)
    replay.check(f"git fetch -q {lab.repo} {run['branch']}")
    for commit in replay.check("git rev-list --reverse origin/main..FETCH_HEAD").split():
        replay.check(f"git checkout -q {commit} && spin clean")
        replay.build()
        plan = replay.check("git log -1 --format=%B").partition("## Test plan")[2]
        named = [test for test in failures if re.search(rf"\b{test.split('::')[-1]}\b", plan)]
        assert {test for test in failures if failures[test]["commit"] == commit} <= set(named)
        word = "skipped" if failures[named[0]]["outcome"] == "skipped" else "passed"
        assert f"\n{len(named)} {word}" in replay.check(f"pytest -q {' '.join(named)}")
