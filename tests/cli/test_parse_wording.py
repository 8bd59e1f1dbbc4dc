"""How `parse` weighs people's words: headings, remarks, cells and sentences that mix good news with bad."""

import pytest

X, Y, FINE = (f"test/test_a.py::TestA::test_{name}" for name in ("x_xpu", "y_xpu", "fine"))


@pytest.fixture
def run(nightfix, tmp_path):
    return lambda text, status=0: nightfix("parse", "-", "--json", stdin=text, cwd=tmp_path, status=status)


@pytest.fixture
def parse(run):
    return lambda text: run(f"Subject: last night\n\n{text}\n").json


def ids(report):
    return ["::".join(filter(None, (test["file"], test["class"], test["name"]))) for test in report["tests"]]


@pytest.mark.parametrize(
    "heading",
    [
        "Unexpected failures:",
        "Unresolved so far:",
        "90 passed, 2 failed, 3 xfailed:",
        "Outcome (0 errors, 2 failed):",
        "Both work on the CPU but not on the GPU:",
        "Two that should be passing but aren't:",
        "Two are broken, can we get these fixed:",
        "They fail with the new compiler and pass again with the old one:",
        "Red until the driver is fixed:",
        "Regressions (were not failing last week):",
    ],
)
def test_good_news_in_a_heading_does_not_hide_its_failures(parse, heading):
    assert ids(parse(f"{heading}\n{X}\n{Y}")) == [X, Y]


@pytest.mark.parametrize(
    "heading",
    [
        "Expected failures:",
        "2 failures fixed:",
        "These failed once but are fixed:",
        "No failures or errors:",
        "No longer failing with a RuntimeError:",
        "Previously failing ones that pass tonight:",
        "These fail on the first try and pass on retry:",
        "Skipped because of a compiler error:",
    ],
)
def test_bad_news_in_a_heading_does_not_make_failures(parse, heading):
    assert ids(parse(f"Failures:\n- {X}\n\n{heading}\n- {FINE}")) == [X]


def test_an_unexpected_failure_in_a_sentence_counts(parse):
    assert ids(parse(f"There is an unexpected failure in {X} today.")) == [X]


@pytest.mark.parametrize(
    ("remark", "counts"),
    [
        (" (passed last week)", True),
        (": skipped on CUDA, fails here", True),
        (" - OK on one card", True),
        (" - passes alone, wrong in the full run", True),
        (" (not reproducible locally)", True),
        (": passed -> failed", True),
        (" (passed)", False),
        (": ok (0.3s)", False),
        (" - passes again", False),
        (" (fixed by the revert)", False),
        (": skipped (needs two cards)", False),
        (": failed -> passed", False),
    ],
)
def test_only_a_plain_pass_overrules_a_failing_heading(parse, remark, counts):
    assert ids(parse(f"Failed tests:\n- {X}\n- {Y}{remark}")) == ([X, Y] if counts else [X])


@pytest.mark.parametrize(
    ("header", "failing", "passing"),
    [
        ("Error | Note", "ValueError: no | OK", " | OK"),
        ("Error | Note", "off by one | passes on CUDA", " | passes now"),
        ("XPU | CUDA", "AssertionError | passed", "passed | passed"),
        ("XPU | CUDA", "all zeros | passed", "n/a | passed"),
        ("Error | Note", "KeyError: 1 | new", "KeyError: 1 | xfail"),
        ("Status", "passed → failed", "failed → passed"),
        ("Trend", "OK -> FAIL", "FAIL -> OK"),
        ("2026-05-01 | 2026-05-02", "PASS | FAIL", "FAIL | PASS"),
        ("2026-05-02 | 2026-05-01", "FAIL | PASS", "PASS | FAIL"),
        ("Passed | Failed | Skipped", "2 | 1 | 0", "0 | 0 | 3"),
    ],
)
def test_a_row_is_read_by_this_runs_result(parse, header, failing, passing):
    assert ids(parse(f"| Test | {header} |\n|-|-|\n| {X} | {failing} |\n| {FINE} | {passing} |")) == [X]


@pytest.mark.parametrize(
    "line",
    [
        f"[Windows] {Y}",
        f"- card two: {Y}",
        f"- NEW {Y}",
        f"b) {Y}",
        f"test_a: {Y}",
        f"{Y} returns only zeros here",
        f"- {Y} (much like test_other_xpu)",
        f"2. On the small card {Y} takes an hour",
        "- **test_y_xpu** in `TestA` (`test/test_a.py`), as with test_other_xpu",
    ],
)
def test_an_item_counts_whatever_words_go_with_it(parse, line):
    assert ids(parse(f"Failed tests:\n{X}\n{line}")) == [X, Y]


def test_an_item_under_no_heading_may_name_another_test(parse):
    assert ids(parse(f"1. {X}\n2. {Y} has the same cause as test_other_xpu")) == [X, Y]


@pytest.mark.parametrize(
    "line",
    [
        f"{FINE} is fine on both cards",
        f"Note: {FINE}",
        f"Skipped ones: {FINE}",
        f"  - probably related to {FINE}",
        "  - it calls test_helper twice",
        f"  - compare with {FINE}",
        "Job: test_linux_xpu\nMachine: test_box",
        "\ntest_fine_xpu was renamed last week",
        "\n```\nValueError: test_input must be dense\n```",
        "ImportError: cannot import name 'test_tools'",
    ],
)
def test_other_names_near_a_list_do_not_count(parse, line):
    assert ids(parse(f"Failed tests:\n- {X}\n{line}")) == [X]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("src/a.cpp:4:2: error: 'test_data' was not declared in this scope", "build"),
        ("src\\a.cpp(4): error C2065: 'test_data': undeclared identifier", "build"),
        ('a.py:9: error: Name "test_x_xpu" already defined on line 2  [no-redef]', "lint"),
    ],
)
def test_a_diagnostic_names_no_test(parse, line, kind):
    report = parse(line)
    assert (report["job_kind"], report["tests"]) == (kind, [])


@pytest.mark.parametrize(
    "text",
    [
        f"## Fixed\n### Linux\n- {FINE}\n### Windows\n- {FINE}2\n## Open\n### Linux\n- {X}",
        f"Broken:\n- {X}\n\nFixed:\n\nIn test/test_b.py:\n  test_one\n\nIn test/test_c.py:\n  test_two",
        f"Broken:\n- {X}\n\nFixed:\nLinux:\n- {FINE}\nWindows:\n- {FINE}2",
        f"Fixed:\n- {FINE}\n\nNeeds a look:\n- {X}",
        f"## Fixed\n- {FINE}\n### Needs a look\n- {X}",
    ],
)
def test_a_heading_reaches_its_subheadings_and_no_further(parse, text):
    assert ids(parse(text)) == [X]


@pytest.mark.parametrize(
    "text",
    [
        f"We have two new failures today. One of them is\n{X} on the small card. There is also\n{Y} failing at once.",
        f"Both {X} and\n{Y} fail on every card. I am glad that\n{FINE}\npasses again.",
        f"The ones that you should look at are\n{X}\n{Y}",
    ],
)
def test_a_wrapped_sentence_is_read_whole(parse, text):
    assert ids(parse(text)) == [X, Y]


@pytest.mark.parametrize(
    ("reply", "quoted", "expected"),
    [
        ("test_y_xpu is fixed now.", "", [X]),
        ("test_y_xpu passes again on CUDA.", "", [X, Y]),
        ("- test_y_xpu passes again", "", [X]),
        ("test_y_xpu is not fixed yet.", "", [X, Y]),
        ("Any news?", "> test_y_xpu is fixed now.\n> Ann wrote:\n", [X, Y]),
    ],
)
def test_a_reply_outranks_the_mail_that_it_quotes(parse, reply, quoted, expected):
    report = parse(f"{reply}\n\nOn Monday, Bo wrote:\n{quoted}> Failed tests:\n> - {X}\n> - {Y}")
    assert sorted(ids(report)) == expected


def frames(function, error):
    return f'Traceback (most recent call last):\n  File "test_a.py", line 7, in {function}\n    check()\n{error}'


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        (f"1. {X}\nKeyError: 1\n\n2. {Y}\nOSError: 2", ["KeyError: 1", "OSError: 2"]),
        (f"- {X}\n\n```\nKeyError: 1\n```\n\n- {Y}\n\n```\nOSError: 2\n```", ["KeyError: 1", "OSError: 2"]),
        (f"- {X}\nError:\n```\noff by one\n```\n- {Y}\nError:\nOSError: 2", ["off by one", "OSError: 2"]),
        (f"{X}\n{Y}\n{frames('test_x', 'KeyError: 1')}", ["KeyError: 1", None]),
        (
            f"{X}\n{Y}\n\nLogs:\n```\n{frames('test_y', 'OSError: 2')}\n```\n```\n{frames('test_x', 'KeyError: 1')}",
            ["KeyError: 1", "OSError: 2"],
        ),
        (f"KeyError: 1\n{X}\n\nOSError: 2\n{Y}", [None, None]),
        (f"Failed:\n{X}\n{Y}", [None, None]),
        (f"Failed: 2\n{X}\n{Y}\n\nWhat we get is\nOSError: 2", ["OSError: 2", "OSError: 2"]),
        (f"| Test | Status |\n|-|-|\n| {X} | Failed |\n| {Y} | Error |", [None, None]),
    ],
)
def test_each_error_finds_its_test(parse, text, errors):
    report = parse(text)
    assert (ids(report), [test["error"] or None for test in report["tests"]]) == ([X, Y], errors)


@pytest.mark.parametrize(
    "output", [" ... a.py:1: UserWarning: old\n  warn(\nok", "\nAdds two numbers. ... ok", "\nAdds. ... skipped 'slow'"]
)
def test_unittests_status_may_come_lines_after_the_name(parse, output):
    text = f"test_fine (test.test_a.TestA.test_fine){output}\ntest_x_xpu (test.test_a.TestA)\nSubtracts. ... FAIL"
    assert ids(parse(text)) == [X]


@pytest.mark.parametrize(
    ("text", "commit", "ops", "good"),
    [
        ("Commit: A1B2C3D", "a1b2c3d", None, None),
        ("It dies at C0000005 on device 0BD58086.", None, None, None),
        ("xpu-ops: 222bbbb, failing commit: a1b2c3d", "a1b2c3d", "222bbbb", None),
        ("xpu-ops as pinned at PyTorch main: 222bbbb", None, "222bbbb", None),
        ("Revision: a1b2c3d\ntorchvision: 0123abc", "a1b2c3d", None, None),
        ('Commit: a1b2c3d (Revert "Go faster")\nLast good: 0123abc (Fix a failing test)', "a1b2c3d", None, "0123abc"),
        ("Commit 0123abc broke convolutions. Everything broke on a1b2c3d.", "a1b2c3d", None, None),
        ("Our torch-xpu-ops job is red with PyTorch a1b2c3d.", "a1b2c3d", None, None),
        ("We ran test_ops.py on commit a1b2c3d.", "a1b2c3d", None, None),
        ("xpu-ops: good 111aaaa, bad 222bbbb\npytorch: good 0123abc, bad a1b2c3d", "a1b2c3d", "222bbbb", "0123abc"),
        ("The culprit lies between 0123abc and a1b2c3d.", "a1b2c3d", None, "0123abc"),
    ],
)
def test_the_words_nearest_to_a_hash_give_its_role(parse, text, commit, ops, good):
    report = parse(f"{text}\n\nFAILED {X}")
    assert (report["commit"], report["ops_commit"], report["last_good"]) == (commit, ops, good)


@pytest.mark.parametrize(
    ("workflow", "job", "kind"),
    [("All tests", "build", "build"), ("All tests", "linux", "test"), ("Lint", "build", "lint")],
)
def test_the_failed_job_says_more_than_its_workflow(run, workflow, job, kind):
    mail = f"Subject: [a/b] Run failed: {workflow} - main (a1b2c3d)\n\nJobs:\n  * {job} failed (2 annotations)\n"
    assert run(mail).json["job_kind"] == kind


@pytest.mark.parametrize("text", ["Passed: 90\nFailed: 0\nErrors: 0", "A quiet night, with no failures at all."])
def test_a_report_of_no_failures_is_green(parse, text):
    assert parse(text)["job_kind"] == "none"


@pytest.mark.parametrize(
    "text",
    [
        "Passed: 90\nFailed: 0\nErrors: 3",
        "Passed: 0\nFailed: 0",
        "Failed: 0\nSkipped: 90",
        "Failed: 0\nThe job was cancelled halfway.",
        "There are no failures, because the tests did not start.",
        "We saw no failures on Linux.\nWindows hangs.",
    ],
)
def test_no_failures_beside_trouble_is_not_green(nightfix, tmp_path, text):
    result = nightfix("parse", "-", "--json", stdin=f"Subject: last night\n\n{text}\n", cwd=tmp_path, status=None)
    assert '"none"' not in result.out


@pytest.mark.parametrize(("separator", "ending"), [(", ", ""), (",", ".0")])
def test_counts_as_spreadsheets_and_pandas_write_them(parse, separator, ending):
    rows = [("Test", "Passed", "Failed"), (X, "0" + ending, "1" + ending), (FINE, "1" + ending, "0" + ending)]
    assert ids(parse("\n".join(map(separator.join, rows)))) == [X]


def test_a_remark_after_a_long_dash_is_the_error(parse):
    assert parse(f"Failed tests:\n- {X} \u2013 wrong result")["tests"][0]["error"] == "wrong result"


def test_a_sentence_that_is_wrapped_with_carriage_returns(parse):
    assert ids(parse(f"There are new failures. The first one is\r{X}, which gives NaN.")) == [X]
