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
        "No failures or errors:",
        "No longer failing with a RuntimeError:",
        "Previously failing ones that pass tonight:",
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
        ("Status", "passed → failed", "failed → passed"),
        ("Trend", "OK -> FAIL", "FAIL -> OK"),
        ("2026-05-01 | 2026-05-02", "PASS | FAIL", "FAIL | PASS"),
        ("2026-05-02 | 2026-05-01", "FAIL | PASS", "PASS | FAIL"),
        ("Passed | Failed | Skipped", "2 | 1 | 0", "0 | 0 | 3"),
    ],
)
def test_a_row_is_read_by_this_runs_result(parse, header, failing, passing):
    assert ids(parse(f"| Test | {header} |\n|-|-|\n| {X} | {failing} |\n| {FINE} | {passing} |")) == [X]
