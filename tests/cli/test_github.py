"""Fetching, against a loopback server."""

import io
import os
import time
import zipfile

import pytest
from github_server import ACTIONS, RUN_URL, GitHub, gitbox_mail

HEAD = "0123456789abcdef0123456789abcdef01234567"
RUN, LOG = f"{ACTIONS}/runs/7", f"{ACTIONS}/jobs/1/logs"


def failed(name):
    return f"2026-03-04T01:02:03.4567890Z FAILED test/test_a.py::TestA::{name} - ValueError: no\n"


def names(report):
    return [test["name"] for test in report["tests"]]


@pytest.fixture
def github(tmp_path):
    with GitHub(tmp_path / "cache") as server:
        server.add_run(HEAD, [("unit tests", "failure", failed("test_x"))])
        yield server


@pytest.fixture
def ask(nightfix, github, tmp_path):
    def run(*arguments, command="parse", status=0, stdin="", **env):
        return nightfix(
            command, *arguments, "--json", cwd=tmp_path, env={**github.env, **env}, status=status, stdin=stdin
        ).json

    return run


def test_a_run_gives_its_commit_and_every_failed_job_on_every_page(github, ask):
    passing = [("test", "success", failed("test_allowed"))] * 120
    github.add_run(
        HEAD,
        [
            ("test", "failure", failed("test_x")),
            *passing,
            ("test", "cancelled", failed("test_cut")),
            ("test", "timed_out", failed("test_y")),
        ],
    )
    report = ask(RUN_URL)
    assert (names(report), report["commit"], report["date"], report["run_url"]) == (
        ["test_x", "test_y"],
        HEAD,
        "2026-03-04",
        RUN_URL,
    )


def test_a_job_or_an_attempt_is_read_alone(github, ask):
    github.add_run(HEAD, [("a", "failure", failed("test_x")), ("b", "failure", failed("test_y"))])
    assert names(ask(f"{RUN_URL}/job/2?pr=3#step:4:5")) == ["test_y"]
    github.add_run(HEAD, [("a", "failure", failed("test_first"))], path=f"{RUN}/attempts/1")
    assert names(ask(f"{RUN_URL}/attempts/1")) == ["test_first"]


def test_artifacts_add_junit_failures_but_not_flaky_tests_or_other_files(github, ask):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        cases = "".join(
            f'<testcase classname="test.test_a.TestA" name="test_{name}"><failure/></testcase>'
            for name in ("y", "flaky")
        )
        archive.writestr("results.xml", f"<testsuite>{cases}</testsuite>")
        archive.writestr("selected.txt", "test/test_a.py::TestA::test_listed\n")
    log = failed("test_x") + failed("test_flaky") + "test/test_a.py::TestA::test_flaky PASSED [100%]\n"
    github.add_run(
        HEAD, [("test", "failure", log)], [("test-reports", buffer.getvalue()), ("wheel", b"big"), ("junit", b"")]
    )
    report = ask(RUN_URL)
    assert names(report) == ["test_x", "test_y"]
    assert github.api.count(f"{ACTIONS}/artifacts/2/zip") == 0
    assert "junit could not be read: it has expired" in report["warnings"][0]


def test_the_token_goes_to_the_api_alone(github, ask):
    github.api.routes[LOG] = (302, {"Location": "/signed"}, b"")
    github.api.routes["/signed"] = (302, {"Location": f"{github.storage.url}/blob{LOG}"}, b"")
    assert names(ask(f"{github.storage.url}/o/proj/actions/runs/7")) == ["test_x"]
    assert github.storage.requests == [(f"/blob{LOG}", None)]
    assert {path for path, token in github.api.requests if token != "Bearer " + github.env["GH_TOKEN"]} == {"/signed"}


def test_a_renamed_repository_keeps_the_token(github, ask):
    github.api.routes["/repositories/1/actions/runs/7"] = github.api.routes[RUN]
    github.api.routes[RUN] = (301, {"Location": f"{github.api.url}/repositories/1/actions/runs/7"}, b"")
    ask(RUN_URL)
    assert all(token for _, token in github.api.requests)


def test_no_page_link_or_redirect_leads_elsewhere(github, ask, tmp_path):
    (tmp_path / "private").write_text(failed("test_private"))
    github.api.routes[LOG] = (302, {"Location": (tmp_path / "private").as_uri()}, b"")
    assert names(ask(RUN_URL)) == []
    github.api.routes[f"{RUN}/jobs"] = (200, {"Link": f'<{github.storage.url}/next>; rel="next"'}, {"jobs": []})
    assert "lead away from the API" in ask(RUN_URL)["warnings"][0]
    assert github.storage.requests == []


@pytest.mark.parametrize(("env", "sent"), [({"GITHUB_TOKEN": "second"}, "second"), ({}, "from-gh-for-127.0.0.1")])
def test_other_sources_of_the_token(github, ask, tmp_path, env, sent):
    gh = tmp_path / "gh"
    gh.write_text('#!/bin/sh\necho "from-gh-for-$4"\n')
    gh.chmod(0o755)
    ask(RUN_URL, GH_TOKEN="", PATH=f"{tmp_path}:{os.environ['PATH']}", **env)
    assert github.api.requests[0] == (RUN, f"Bearer {sent}")


def test_a_log_is_downloaded_once_and_kept_private(github, ask, tmp_path):
    assert ask(RUN_URL) == ask(RUN_URL)
    assert github.api.count(LOG) == 1
    assert (tmp_path / "cache/nightfix/github").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "fault",
    [
        (502, {}, b""),
        None,
        (200, {"Content-Length": 999}, b"FAILED test_cut.py::test_short"),
        (429, {"Retry-After": 0}, {}),
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1}, {}),
    ],
    ids=["bad gateway", "dropped", "cut short", "secondary limit", "primary limit"],
)
def test_a_passing_fault_is_retried(github, ask, fault):
    github.api.routes[LOG] = [fault, github.api.routes[LOG]]
    assert names(ask(RUN_URL)) == ["test_x"]


def test_a_stale_download_link_is_asked_for_again(github, ask):
    github.storage.routes[f"/blob{LOG}"] = [(403, {}, b""), github.storage.routes[f"/blob{LOG}"]]
    assert (names(ask(RUN_URL)), github.api.count(LOG)) == (["test_x"], 2)


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        ((401, {}, {}), "rejected the token", 1),
        ((403, {}, {}), "refused access", 1),
        ((404, {}, {}), "has no repos/o/proj/actions/runs/7", 1),
        ((403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3000}, {}), "rate limit", 1),
        ((500, {}, {}), "answered 500", 3),
        ((200, {}, b"<html>Sign in"), "not GitHub's JSON", 1),
        ((302, {"Location": RUN}, b""), "answered 302", 6),
    ],
)
def test_a_run_that_cannot_be_had_is_an_error(github, ask, reply, cause, requests):
    github.api.routes[RUN] = reply
    assert cause in ask(RUN_URL, status=2)["error"]
    assert github.api.count(RUN) == requests


@pytest.mark.parametrize(
    ("job", "conclusion", "kind"), [("pre-commit", "failure", "lint"), ("test", "cancelled", "infra")]
)
def test_with_an_expired_log_the_job_still_says_what_failed(github, ask, job, conclusion, kind):
    github.add_run(HEAD, [(job, conclusion, "")], conclusion=conclusion)
    github.api.routes[LOG] = (410, {}, {})
    report = ask(RUN_URL)
    assert (report["job_kind"], report["commit"]) == (kind, HEAD)
    assert "has expired" in report["warnings"][0]


def test_runs_that_passed_or_still_run(github, ask):
    github.add_run(HEAD, [("test", None, "")], conclusion=None)
    assert "has not finished" in ask(RUN_URL, status=2)["error"]
    github.add_run(HEAD, [("test", "success", "")], conclusion="success")
    assert ask(RUN_URL)["job_kind"] == "none"


def test_issues_comments_and_the_runs_that_they_link(github, ask):
    issues = "/repos/o/proj/issues"
    github.api.routes[f"{issues}/1"] = (200, {}, {"title": "DISABLED test_y (__main__.TestA)", "body": None})
    github.api.routes[f"{issues}/2"] = (200, {}, {"title": "Nightly is red", "body": f"See {RUN_URL}"})
    github.api.routes[f"{issues}/3"] = (200, {}, {"title": "Add an operator", "body": "As discussed."})
    github.api.routes[f"{issues}/comments/9"] = (200, {}, {"body": failed("test_old")})
    github.add_pages(f"{issues}/2/comments", None, [])
    github.add_pages(f"{issues}/3/comments", None, [{"body": failed("test_old")}, {"body": failed("test_new")}])
    for path, name in [
        ("issues/1", "test_y"),
        ("issues/2", "test_x"),
        ("pull/3", "test_new"),
        ("pull/3#issuecomment-9", "test_old"),
    ]:
        assert names(ask(f"https://github.com/o/proj/{path}")) == [name]


def test_a_mail_is_completed_from_its_run_but_not_by_parse_or_offline(github, ask):
    mail = gitbox_mail("CI", HEAD)
    ask("-", stdin=mail)
    ask("-", "--offline", command="triage", stdin=mail)
    assert "--offline forbids" in ask(RUN_URL, "--offline", status=2)["error"]
    assert github.api.requests == []
    assert ask("-", command="triage", stdin=mail)["groups"][0]["tests"] == ["test/test_a.py::TestA::test_x"]


def test_a_mail_must_name_its_runs_commit(ask):
    assert f"is of commit {HEAD}" in ask("-", command="triage", stdin=gitbox_mail("CI", "f" * 40), status=2)["error"]


@pytest.mark.parametrize("url", ["https://github.com/o/proj", "https://github.com/o/../actions/runs/7"])
def test_other_urls_are_refused(github, ask, url):
    assert "is not the URL of a GitHub run" in ask(url, status=2)["error"]
    assert github.api.requests == []
