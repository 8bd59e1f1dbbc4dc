"""What a person sees of a run: the terminal, the morning report, and the GitHub Action's step summary."""

import fcntl
import os
import pty
import shutil
import struct
import subprocess
import termios
from pathlib import Path
from xml.etree import ElementTree

import pytest
from small_projects import STALE, WRONG, add_calc, write_report
from support import BINARY, run_client

HOSTILE = "<img src=x onerror=alert(1)></pre><script>alert(2)</script>"


def in_terminal(columns, *arguments, **variables):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    subprocess.run([BINARY, *arguments], stdout=theirs, env={**os.environ, "TERM": "xterm", **variables}, check=True)
    text = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return text


def test_colour_and_wrapping_are_for_people(nightfix):
    piped = nightfix("parse", "--help").out
    assert "\033" not in piped and "\033[1m" in in_terminal(50, "parse", "--help")
    assert in_terminal(50, "parse", "--help", CI="true").splitlines() == piped.splitlines()
    plain = in_terminal(50, "parse", "--help", NO_COLOR="1")
    options = plain.split("Options")[1].split("Examples")[0]
    assert "\033" not in plain and 40 < max(map(len, options.splitlines())) <= 50


def test_the_morning_report_with_5000_failures(nightfix, project, tmp_path):
    add_calc(project)
    gone = [f"FAILED test_old.py::TestOld::test_gone_{number} - ValueError: {HOSTILE}" for number in range(4998)]
    result = nightfix("run", write_report(project, STALE, WRONG, *gone), "--json", cwd=project.root, status=1)
    _, page, junit = map(Path, result.json["summaries"])

    seen = run_client("browse.cjs", shutil.which("chromium"), page, "gone_4321 ValueError", tmp_path)

    assert "5000 failures: 1 fixed, 4999 need a person" in seen["header"]
    assert (seen["requests"], seen["errors"]) == ([page.as_uri()], [])
    assert (seen["count"], seen["tests"]) == ("1 of 5000", ["test_old.py::TestOld::test_gone_4321"])
    assert HOSTILE in seen["text"]
    assert seen["views"]["light"]["background"] != seen["views"]["dark"]["background"]
    assert not any(view["scrolls_sideways"] for view in seen["views"].values())
    suite = ElementTree.parse(junit).find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["5000", "1", "4998"]
    assert "2.0 != 3" in suite.find("testcase[@name='test_halve']/failure").text


@pytest.mark.parametrize("has_report", [True, False])
def test_the_action_writes_the_step_summary(project, tmp_path, has_report):
    add_calc(project)
    variables = {
        "PATH": f"{BINARY.parent}:{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "RUNNER_TEMP": tmp_path,
        "GITHUB_OUTPUT": tmp_path / "outputs",
        "GITHUB_STEP_SUMMARY": tmp_path / "summary",
        "NIGHTFIX_REPO": project.root,
        "NIGHTFIX_CONFIG": "",
        "NIGHTFIX_REPORT": write_report(project, STALE, WRONG) if has_report else "--<b>",
    }
    script = Path(__file__).parents[2] / "packaging/action.sh"
    done = subprocess.run([script], env={**os.environ, **variables}, capture_output=True, text=True)

    summary = (tmp_path / "summary").read_text()
    outputs = dict(line.split("=", 1) for line in (tmp_path / "outputs").read_text().splitlines())
    if has_report:
        assert done.returncode == 0, done.stdout
        assert summary.count("2 failures: 1 fixed, 1 needs a person") == 1
        assert (outputs["status"], outputs["branch"]) == ("1", "fix-20260304")
        (patch,) = Path(outputs["folder"]).glob("*/export/*.patch")
        assert "-    @unittest.expectedFailure" in patch.read_text()
    else:
        assert (done.returncode, outputs["status"]) == (2, "2")
        assert "cannot read the report --&lt;b&gt;" in summary
