"""`parity` on real PyTorch, and the kernel fix that follows from it."""

from lab import OpsCommit, Replace, Scenario
from lab.scenario import KERNELS

KERNEL = f"{KERNELS}/MaxMinElementwiseKernels.cpp"


def test_a_dropped_nan_is_told_from_harmless_differences(make_lab, nightfix):
    flush = "std::abs(x) < 1e-37 ? x * 0 : std::log1p(x)"
    flushing = OpsCommit("Flush denormals in log1p", Replace(f"{KERNELS}/UnaryKernels.cpp", "std::log1p(x)", flush))
    lab = make_lab("dropped_nan", "spurious_nan", "wrong_kernel", Scenario(commits=[flushing]))
    names = ["torch.maximum", "minimum", "aten::xlogy", "nn.functional.silu", "log1p", "amax"]
    operators = nightfix("parity", "--json", *names, cwd=lab.repo, status=1).json["operators"]
    found = {each["op"]: {(one["kind"], one["by"]): one for one in each["differences"]} for each in operators}

    assert [each["op"] for each in operators if each["bitwise"]] == ["maximum", "minimum", "amax"]
    dropped = found["maximum"]["dropped-nan", "xpu"]
    assert dropped["dtypes"] == ["float16", "bfloat16", "float32", "float64"]
    assert len(dropped["forms"]) == 7
    assert ("tie-sign", None) in found["minimum"]
    assert {kind for kind, _ in found["minimum"]} <= {"tie-sign", "nan-payload"}
    assert ("new-nan", "xpu") in found["xlogy"]
    assert ("value", None) in found["silu"]
    assert ("denormal", "xpu") in found["log1p"] and ("value", None) not in found["log1p"]
    assert found["amax"] == {}

    refused = nightfix("parity", "hub.load", cwd=lab.repo, status=2)
    assert "no such operator" in refused.err


def test_a_nan_dropping_kernel_is_fixed_in_the_repository_that_owns_it(make_lab, nightfix):
    lab = make_lab("dropped_nan")
    failures = nightfix("run", "--json", lab.report, cwd=lab.repo).json["failures"]
    assert [(failure["category"], failure["outcome"]) for failure in failures] == [("backend-bug", "fixed")] * 2
    (commit,) = {failure["commit"] for failure in failures}

    ops = f"git -C {lab.ops}"
    assert "fix-20260915" in lab.check(f"{ops} branch --contains {commit}")
    assert lab.check(f"{ops} diff --name-only {commit}~ {commit}") == KERNEL
    assert lab.check(f"{ops} show {commit}:{KERNEL}") == lab.check(f"{ops} show {commit}~2:{KERNEL}")
    assert "maximum(nan, 1)" in lab.check(f"{ops} log -1 --format=%B {commit}")
    assert lab.check("git status --short --untracked-files=no && git diff origin/main -- third_party/xpu.txt") == ""
