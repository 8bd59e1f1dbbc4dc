"""Each recipe on real PyTorch, beside the near miss that it must leave alone. The demo's night has the first three."""

import pytest

from lab.scenario import OPS

pytestmark = pytest.mark.slow


def run_night(make_lab, nightfix, *scenarios):
    lab = make_lab(*scenarios)
    result = nightfix("run", lab.report, "--repo", lab.repo, "--json", status=1, timeout=3000)
    outcomes = {failure["test"]: failure["outcome"] for failure in result.json["failures"]}
    # The report also has the CPU variants that fail.
    assert outcomes.items() >= {test: scenario.outcome for test, scenario in lab.expected.items()}.items(), result.err
    categories = {failure["test"]: failure["category"] for failure in result.json["failures"]}
    assert {test: categories[test] for test in lab.expected} == {
        test: scenario.category for test, scenario in lab.expected.items()
    }
    return lab


def test_edits_to_tests(make_lab, nightfix):
    lab = run_night(
        make_lab,
        nightfix,
        *("shared_xfail", "stale_for_one_dtype", "inherited_xfail"),
        *("device_index", "cuda_guard", "guard_hides_bug", "enabled_but_wrong"),
        *("copy_left_behind", "new_exception", "count_upstream_disowns"),
        *("renamed_helper", "deleted_helper", "missing_import", "misspelled_name"),
    )
    shared = (lab.repo / "test/test_shared_xfail.py").read_text()
    assert 'device_type=("cuda",)' in shared and "dtypes=(torch.float32,)" in shared
    assert 'params["dtype"] == torch.float32' in (lab.repo / "test/test_one_dtype.py").read_text()
    assert '("neg", "test_zero")' in (lab.repo / OPS / "test/xpu/xpu_test_utils.py").read_text()


def test_edits_that_are_only_offered(make_lab, nightfix):
    lab = run_night(
        make_lab,
        nightfix,
        "small_mismatch",
        "missing_dtype",
        "wrong_for_new_dtype",
        "missing_operator",
        "unlisted_operator",
    )
    patches = "".join(path.read_text() for path in lab.repo.glob("agent_space/nightfix/**/*.patch"))
    assert "AT_DISPATCH_FLOATING_TYPES_AND(" in patches and '+      "erfinv",' in patches
    assert "Against float64 on the CPU" in patches
    assert "erfc" not in patches and "neg_xpu" not in patches


def test_an_edit_that_does_not_hold_leaves_no_trace(make_lab, nightfix):
    lab = run_night(make_lab, nightfix, "xfail_still_inherited", "index_and_wrong")
    assert lab.shell(f"git diff {lab.history.reported}; git -C {OPS} status --porcelain").stdout == ""


def test_allow_xpu(make_lab, nightfix):
    lab = make_lab("no_allow_xpu")
    tests = [
        "test/test_forgotten.py::TestForgottenXPU::test_ones_xpu",
        "test/test_cuda_only.py::TestCudaOnlyXPU::test_ones_xpu",
    ]
    result = nightfix(
        "run",
        "-",
        "--repo",
        lab.repo,
        "--json",
        stdin="".join(f"ERROR {test} - not found\n" for test in tests),
        status=1,
    )
    assert {one["test"]: one["outcome"] for one in result.json["failures"]} == dict(
        zip(tests, ["fixed", "cannot-verify"], strict=True)
    )


def test_sweep(make_lab, nightfix):
    lab = make_lab("stale_skips")
    result = nightfix("sweep", "test/test_skipped.py", "--repo", lab.repo, "--runs", "2", "--json", status=0)
    assert [marker["outcome"] for marker in result.json["markers"]] == ["removed", "kept", "narrowed", "left-alone"], (
        result
    )
    assert result.outcomes == {"test_stale_xpu": "fixed", "test_partly_xpu_float64": "fixed"}
    assert "3 passed, 2 skipped" in lab.shell("pytest -q test/test_skipped.py").stdout
