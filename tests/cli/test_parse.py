"""What `parse` makes of each kind of report. Containers, encodings and limits are in test_parse_inputs.py."""

import pytest
from github_server import RUN_URL, gitbox_mail

A, B, C = "a1b2c3d", "9f8e7d6c5b4", "0123abc"
LONG = "0123456789abcdef0123456789abcdef01234567"
X, Y, FINE = (f"test/test_a.py::TestA::test_{name}" for name in ("x_xpu", "y_xpu", "fine"))
STAMP = "2026-03-04T01:02:03.4567890Z "


@pytest.fixture
def parse(nightfix, tmp_path):
    return lambda text: nightfix("parse", "-", "--json", stdin=text, cwd=tmp_path, status=0).json


def ids(report):
    return ["::".join(filter(None, (test["file"], test["class"], test["name"]))) for test in report["tests"]]


def stamped(text):
    return "".join(STAMP + line + "\n" for line in text.splitlines())


BOTH = {
    "sentence": "Hi,\n\nThe run has new failures, test_x_xpu and test_y_xpu in test/test_a.py (class TestA). "
    "test_fine passes again.\n",
    "grouped by file": "test/test_a.py:\n  - TestA.test_x_xpu\n  - TestA.test_y_xpu\n",
    "headings": "## test/test_a.py\n### TestA\n- test_x_xpu\n- test_y_xpu\n",
    "form": "File: test/test_a.py\nClass: TestA\nTest: test_x_xpu\n\n"
    "Test: test_y_xpu\nClass: TestA\nFile: test/test_a.py\n",
    "words apart": "test/test_a.py TestA.test_x_xpu\ntest/test_a.py TestA test_y_xpu\n",
    "dotted": "1. test.test_a.TestA.test_x_xpu\n2) test.test_a.TestA.test_y_xpu\n",
    "sections": f"New failures:\n  {X}\n\nFixed since yesterday:\n  {FINE}\n\nStill failing\n  {Y}\n",
    "checklist": f"- [ ] {X}\n- [x] {FINE}\n- [ ] `{Y}` is fixed by a pull request\n",
    "emoji": f"❌ {X}\n✅ {FINE}\n{Y} ❌\n",
    "status behind": f"{X}: FAIL\n{FINE}: PASS\n{Y} (timeout)\n",
    "fails here only": f"{X} and {Y} pass on CUDA but fail on XPU.\n",
    "cases": "Cases:\nop_ut,test.test_a.TestA,test_x_xpu\n~~op_ut,test.test_a.TestA,test_fine~~\n"
    f"op_ut,test.test_a.TestA,test_y_xpu\n```\nFAILED {FINE} - before it was struck\n```\n",
    "aligned table": "Status   Test         Class   File\nFAIL     test_x_xpu   TestA   test/test_a.py\n"
    "PASS     test_fine    TestA   test/test_a.py\nERROR    test_y_xpu   TestA   test/test_a.py\n",
    "spreadsheet": "Results;;;\n\ntest_file;test_class;test_name;test_result;note\n"
    'test/test_a.py;TestA;test_x_xpu;FAILED;"two\nlines"\n;;;\ntest/test_a.py;TestA;test_fine;PASSED;failed once\n'
    "test/test_a.py;TestA;test_y_xpu;error;\n",
    "a column a platform": f"| Test | PVC | BMG |\n|-|-|-|\n| {X} | ✅ | ❌ |\n"
    f"| {FINE} | pass | skip |\n| {Y} | fail | ok |",
    "baseline column": f"Test | Baseline status | Status\n-|-|-\n{X} | passed | failed\n{FINE} | failed | passed\n"
    f"{Y} | failed | failed\n",
    "struck cell": "| File | Class | Test |\n|-|-|-|\n| test/test_a.py | TestA | test_x_xpu |\n"
    "| test/test_a.py | TestA | ~~test_fine~~ |\n| test/test_a.py | TestA | test_y_xpu |\n",
    "html": f"<html><h3>Failed</h3><ul><li>{X}<li><s>{FINE}</s><li>{Y}</ul><h3>Passed</h3><p>{FINE}2</html>",
    "rowspan": "<table><tr><th>File<th>Test<tr><td rowspan=2>test/test_a.py<td>TestA.test_x_xpu"
    "<tr><td>TestA.test_y_xpu</table>",
    "json lists": f'{{"failed": ["{X}", "{Y}"], "fixed_tests": ["{FINE}"]}}',
    "json map": f'{{"{X}": "failed", "{FINE}": "passed", "{Y}": {{"outcome": "error"}}}}',
    "json lines": "".join(
        f'{{"nodeid": "{test}", "outcome": "{outcome}"}}\n'
        for test, outcome in [(X, "failed"), (FINE, "passed"), (Y, "failed")]
    ),
    "unittest": "test_fine (test.test_a.TestA.test_fine) ... ok\ntest_x_xpu (test.test_a.TestA.test_x_xpu) ... FAIL\n"
    "test_y_xpu (test.test_a.TestA) ... unexpected success\n",
    "pytest": "==== test session starts ====\ntest/test_b.py ...   [100%]\n==== warnings summary ====\n"
    f"{FINE}\n==== short test summary info ====\nFAILED {X} - assert 0\nERROR {Y}\n",
    "windows paths": "FAILED test\\test_a.py::TestA::test_x_xpu\nFAILED ..\\..\\test\\test_a.py::TestA::test_y_xpu\n",
    "xdist": f"[gw0] [ 1%] PASSED {FINE}\n{FINE}2\n[gw0] [ 2%] FAILED {X}\nworker 'gw1' crashed while running '{Y}'\n",
    "crash": f"{X} FAILED [ 1%]\n{FINE} PASSED [ 2%]\n{Y} \nFatal Python error: Segmentation fault\n",
    "retried": f"FAILED {FINE} - slow\nRetrying single test...\n{FINE} PASSED [100%]\n"
    f"The following tests failed consistently: ['{X}', '{Y}']\ntest_a 1/1 failed!\n",
    "commands": "There are 2 failures:\nA=1 python test/test_a.py -k TestA.test_x_xpu\npytest -v " + Y,
    "json in a fence": f'```json\n{{"failures": [{{"id": "{X}"}}, {{"id": "{Y}"}}]}}\n```\n',
    "suspects beside them": f"- {X}\n- {Y}\n\n### Suspects\n| Commit | Title |\n|-|-|\n| {B} | Add test_new |\n",
    "after a stray tag": f"Output:\n<table>\nFAILED {X}\nFAILED {Y}\n",
    "Markdown inside tags": f"<html>\n<body>\n\nTest | Status\n-- | --\n{X} | FAIL\n{Y} | FAIL\n\n</body>",
    "junit": '<testsuite><testcase classname="test.test_a.TestA" name="test_x_xpu"><failure/></testcase>'
    '<testcase classname="test.test_a.TestA" name="test_fine"><skipped/></testcase>'
    '<testcase classname="TestA" file="test/test_a.py" name="test_y_xpu"><error/></testcase></testsuite>',
}


@pytest.mark.parametrize("shape", BOTH)
def test_every_shape_names_the_same_two_failures(parse, shape):
    report = parse(BOTH[shape])
    assert (ids(report), report["job_kind"]) == ([X, Y], "test")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("test_add\ntest_add_more\n", ["test_add", "test_add_more"]),
        (f"- {X}\n\npytest test/test_a.py -k test_x\n", [X]),
        ("FAILED t/test_p.py::test_v[a b - c[1]] - ValueError: x\n", ["t/test_p.py::test_v[a b - c[1]]"]),
        ("FAILED test/test_a.py::TestA - AttributeError: x\n", ["test/test_a.py::TestA"]),
        ("op_ut,,test.test_a\n", ["test/test_a.py"]),
        ("nn/test_a 1/1 failed! Received signal: SIGBUS\n", ["nn/test_a.py"]),
        ("ERROR: test_a (unittest.loader._FailedTest.test_a)\n", ["test_a.py"]),
        ("[  FAILED  ] Sizes/Sum.Adds/0, where GetParam() = 3 (1 ms)\n", ["Sizes/Sum::Adds/0"]),
        ("FAILED /work/checkout/test/test_a.py::TestA::test_x_xpu\n", [X]),
        (f"# [Bug] {X} is flaky\n\nIt fails now and then.\n", [X]),
        (
            "# DISABLED test_x_xpu (__main__.TestA)\n\n[examples](https://example.com/?q=%22test%2Ftest_a.py%3A%3ATestA%3A%3Atest_z%22)\n",
            [X],
        ),
    ],
)
def test_spellings_of_a_test(parse, text, expected):
    assert ids(parse(text)) == expected


@pytest.mark.parametrize(
    ("text", "commit", "ops", "good"),
    [
        (f"Good: {C}\nBad: {A}", A, None, C),
        (f"triton: {C}, pytorch: {A}, torch-xpu-ops: {B}", A, B, None),
        (f"PyTorch\n{LONG}\n\ntorch-xpu-ops\n{B}", LONG, B, None),
        (f"It passed on {C} and fails on {A}.", A, None, C),
        (f"Regression range: {C}..{A}", A, None, C),
        (f"## torch-xpu-ops\nlast good: 1111aaa\ncurrent: {B}\n## PyTorch\nlast good: {C}\ncurrent: {A}", A, B, C),
        (
            f"https://github.com/intel/torch-xpu-ops/commit/{B}\nhttps://github.com/pytorch/pytorch/commit/{A}",
            A,
            B,
            None,
        ),
        (f"Guilty commit: {LONG}\nAs of commit {A} with merge base {C}", A, None, None),
        (f"| | PyTorch | torch-xpu-ops |\n|-|-|-|\n| Last good | {C} | 1111aaa |\n| Current | {A} | {B} |", A, B, C),
        (f"triton==3.4.0+git{C}\ntorch==2.9.0a0+git{A}", A, None, None),
        (f"This is main at {A} (ops pin {B}). Yesterday's {C} was fine.", A, B, C),
        (f"commit {LONG}\nAuthor: X <x@example.com>\n\n    Fix {Y}, which fails\n", LONG, None, None),
        ("Run: 7654321\nCommit: 1234567", "1234567", None, None),
        (f"RuntimeError: `git diff {LONG}` failed", None, None, None),
    ],
)
def test_each_hash_gets_its_role(parse, text, commit, ops, good):
    report = parse(f"FAILED {X} - boom\n\n{text}\n")
    assert (report["commit"], report["ops_commit"], report["last_good"], ids(report)) == (commit, ops, good, [X])


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("# Failures 2026-3-4", "2026-03-04"),
        ("From: CI\nSent: Wednesday, March 4, 2026 9:15 AM\nSubject: failures of 2026-03-03", "2026-03-04"),
        ("Failures\nDate: 24/03/2026", "2026-03-24"),
        ("Failures\nDate: 04/03/2026", None),
        ("Failures\nPython version: 3.10 (main, Oct 10 2025, 01:01:37)", None),
    ],
)
def test_dates(parse, text, date):
    assert parse(f"{text}\n\n{X}\n")["date"] == date


@pytest.mark.parametrize(
    ("kind", "before", "cause", "after"),
    [
        (
            "build",
            "FAILED: lib/a.cpp.o",
            "src/a.cpp:3:1: error: 'b' was not declared",
            "ninja: build stopped: subcommand failed.",
        ),
        ("build", "FAILED: a.obj", "C:\\a.cpp(9): error C2065: 'b': undeclared identifier", ""),
        ("build", "", "a.cpp:(.text+0x1): undefined reference to `b'", "collect2: error: ld returned 1 exit status"),
        ("lint", "ruff check.......Failed", "a.py:1:8: F401 `os` imported but unused", ""),
        ("lint", "tests/test_b.py", "black.......Failed", ""),
        ("build", "", "icpx: error: unable to execute command: Segmentation fault", ""),
        ("lint", "", "F401 [*] `os` imported but unused", "Found 1 error."),
        ("lint", "", "a.py:3: error: Incompatible return value type  [return-value]", ""),
        ("infra", "FAILED: a.o", "a.cpp:1:1: fatal error: cannot write: No space left on device", ""),
        ("infra", "FAILED: a.o", "c++: fatal error: Killed signal terminated program cc1plus", ""),
        ("infra", "", "##[error]The runner has received a shutdown signal.", "##[error]The operation was canceled."),
        (
            "test",
            "up.py:1: UserWarning: Unable to locate credentials",
            "SyntaxError: invalid syntax",
            "test_a 1/1 failed!",
        ),
    ],
)
def test_evidence_leads_with_the_cause(parse, kind, before, cause, after):
    script = '##[group]Run make\necho "x.c:1:1: error: only echoed"\n##[endgroup]'
    aftermath = "##[error]Process completed with exit code 1.\n##[error]Credentials could not be loaded"
    report = parse(stamped(f"{script}\n{before}\n{cause}\n{after}\n{aftermath}"))
    assert (report["job_kind"], report["evidence"][0]) == (kind, {"line": 5, "text": cause})


@pytest.mark.parametrize("line_end", ["\n", " "])
@pytest.mark.parametrize(
    ("job", "outcome", "kind"), [("Lint", "failed", "lint"), ("CI", "failed", None), ("Lint", "succeeded", "none")]
)
def test_a_commit_message_names_no_failure(parse, job, outcome, kind, line_end):
    report = parse(gitbox_mail(job, LONG, outcome).replace("\n", line_end))
    assert (report["tests"], report["commit"], report["job_kind"]) == ([], LONG, kind)
    assert report["run_url"] == RUN_URL


def test_a_test_keeps_its_whole_error_and_the_variables_of_its_repro_line(parse):
    error = "AssertionError: Tensor-likes are not close!\n\nMismatched elements: 1 / 2 (50.0%)\n  at index (0,)"
    repro = "To execute this test, run the following from the base repo dir:\n"
    repro += "    SLOW=1 A='b c' python test/test_b.py TestA.test_x_xpu"
    first, second = parse(f"FAILED {X} - {error}\n\n{repro}\nFAILED {Y} - Unexpected success\n")["tests"]
    assert (first["file"], first["error"], first["variables"]) == ("test/test_a.py", error, {"SLOW": "1", "A": "b c"})
    assert second["error"] == "Unexpected success"


def test_a_traceback_gives_the_mismatch_that_its_wrapper_hides(parse):
    traceback = (
        'Traceback (most recent call last):\n  File "/x/test/test_a.py", line 3, in test_x\n    check()\n'
        "AssertionError: Scalars are not close!\n\nAbsolute difference: 1\n\n"
        "The above exception was the direct cause of the following exception:\n\n"
        'Traceback (most recent call last):\n  File "w.py", line 1, in wrap\n'
        "Exception: Caused by sample input at index 2"
    )
    (test,) = parse(
        f"{'=' * 70}\nERROR: test_x_xpu (__main__.TestA)\n{'-' * 70}\n{traceback}\n\n{'-' * 70}\nRan 1 test in 1s\n"
    )["tests"]
    assert test["file"] == "test/test_a.py"
    assert test["traceback"].startswith(traceback)
    assert (
        test["error"] == "AssertionError: Scalars are not close!\n\nAbsolute difference: 1\n\n"
        "Exception: Caused by sample input at index 2"
    )


def test_one_error_below_a_list_belongs_to_all_of_it(parse):
    report = parse(f"- {X}\n- {Y}\n\n### Error log\n```\nRuntimeError: no kernel\n```\n")
    assert [test["error"] for test in report["tests"]] == ["RuntimeError: no kernel"] * 2


@pytest.mark.parametrize(
    "text",
    [
        "==== 3 passed, 1 xfailed in 0.1s ====\n",
        f"{X} RERUN [ 50%]\n{X} PASSED [100%]\n==== 1 passed, 1 rerun in 0.1s ====\n",
        "Cases:\n~~op_ut,test.test_a.TestA,test_fine~~\n",
        "Links\n\n## :white_check_mark: No Failures\n",
        "# Nightly: ALL PASS\n\n**Failed Jobs:** 0\n",
    ],
)
def test_green_reports(parse, text):
    report = parse(text)
    assert (report["job_kind"], report["tests"]) == ("none", [])


@pytest.mark.parametrize(
    "text", ["", "lorem test_foo ipsum\n", f"{FINE} PASSED [ 1%]\n", "<testsuite><testcase name='a'/>"]
)
def test_what_is_not_recognised_is_never_green(nightfix, text, tmp_path):
    assert "looked for test names" in nightfix("parse", "-", stdin=text, cwd=tmp_path, status=2).err


def test_a_ticked_test_does_not_hide_a_broken_build(parse):
    assert parse(f"- [x] {X}\n\na.cpp:1:1: error: no\n")["job_kind"] == "build"


def test_a_passing_session_does_not_hide_a_failing_one(parse):
    report = parse("==== 2 failed in 1s ====\n==== 9 passed in 1s ====\n")
    assert (report["job_kind"], report["warnings"]) == ("test", ["the report states 2 failures but lists 0"])


def test_the_users_patterns_lead_and_must_be_valid(nightfix, project):
    log = "building\n" * 20000 + "licence server 7 is down\n##[error]Process completed with exit code 1.\n"
    for regex in ("licence server \\\\d+", "(?i)LICENCE|permit"):
        project.write({"nightfix.toml": f'[report]\npatterns = [{{regex = "{regex}", kind = "infra"}}]'})
        report = nightfix("parse", "-", "--json", stdin=log, cwd=project.root).json
        assert (report["job_kind"], report["evidence"][0]["line"]) == ("infra", 20001)
    project.write({"nightfix.toml": '[report]\npatterns = [{regex = "(", kind = "infra"}]'})
    assert "missing )" in nightfix("parse", "-", stdin=log, cwd=project.root, status=2).err


def test_failures_deep_in_a_long_log(parse):
    noise = f"{FINE} PASSED [ 1%]\n" * 4000
    flaky = "test/test_a.py::TestA::test_flaky"
    parts = [
        f"{X} FAILED [ 2%]",
        f"FAILED {flaky} - slow\nRetrying single test...\n{flaky} PASSED [100%]",
        f"{Y} \nFatal Python error: Aborted",
    ]
    report = parse(stamped("".join(noise + part + "\n" for part in parts)))
    assert (ids(report), report["evidence"][0]["line"]) == ([X, Y], 4001)


@pytest.mark.parametrize(
    ("heading", "item"),
    [
        ("", "{name}\n"),
        ("", "python test_a.py -k TestA.{name}\n"),
        ("", "{name} (__main__.TestA) ... FAIL\n"),
        ("The following tests failed consistently: [", "'test_a.py::TestA::{name}', "),
    ],
)
def test_a_list_is_read_to_its_end(parse, heading, item):
    text = heading + "".join(item.format(name=f"test_{'long' * 40}_{number}") for number in range(2000))
    assert len(parse(text)["tests"]) == 2000
