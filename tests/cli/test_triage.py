import pytest
from support import Project

VAGUE = "AssertionError: False is not true"
NO_CUDA = "AssertionError: Torch not compiled with CUDA enabled"


def mismatch(absolute, relative, percent=50.0):
    return (
        f"AssertionError: Tensor-likes are not close!\n\nMismatched elements: 4 / 8 ({percent}%)\n"
        f"Greatest absolute difference: {absolute} at index (0,) (up to 1e-05 allowed)\n"
        f"Greatest relative difference: {relative} at index (0,) (up to 0.001 allowed)"
    )


@pytest.fixture
def triage(nightfix, tmp_path):
    def groups(failures, *options, repo=tmp_path):
        report = "".join(f"FAILED {test} - {error}\n" for test, error in failures.items())
        return nightfix("triage", "-", "--json", *options, cwd=repo, stdin=report, status=0).json["groups"]

    return groups


def sizes(groups):
    return [len(group["tests"]) for group in groups]


def suspects(group):
    return [suspect["commit"] for suspect in group["suspects"]]


def suite(*names, body="self.assertTrue(True)"):
    return "import unittest\n\n\nclass TestMath(unittest.TestCase):\n" + "\n".join(
        f"    def {name}(self):\n        {body}\n" for name in names
    )


@pytest.mark.parametrize(
    ("error", "category"),
    [
        ("Unexpected success", "stale-skip"),
        (NO_CUDA, "new-test"),
        ("NotImplementedError: \"lerp_xpu\" not implemented for 'Half'", "backend-bug"),
        (mismatch(2.5, 0.9), "backend-bug"),
        (mismatch("nan", "nan", 0.1), "backend-bug"),
        (mismatch(0.002, 0.003), "undecided"),
        (mismatch(0.0001, "inf", 0.2), "undecided"),
        ("AttributeError: module 'torch._inductor.utils' has no attribute 'fresh'", "upstream-regression"),
        ("ModuleNotFoundError: No module named 'torch.ao.pruner'", "upstream-regression"),
        ("AttributeError: type object 'TestNN' has no attribute 'test_tan'", "upstream-regression"),
        ("RuntimeError: mode only supports CPU AND CUDA device type, got: xpu", "backend-bug"),
        ("ModuleNotFoundError: No module named 'hypothesis'", "infrastructure"),
        ("OSError: [Errno 28] No space left on device", "infrastructure"),
        ("RuntimeError: XPU out of memory. Tried to allocate 2.00 GiB", "undecided"),
        ("worker 'gw1' crashed while running 'a.py::T::t'", "undecided"),
    ],
)
def test_the_text_decides_only_where_it_can(triage, error, category):
    [group] = triage({"test/test_a.py::TestAXPU::test_x_xpu": error})
    assert group["category"] == category
    assert group["reasons"]
    assert bool(group["remedy"]) == (category == "infrastructure")


def test_one_error_is_one_group_whatever_its_details(triage):
    error = "RuntimeError: cannot map {0} bytes of /tmp/tmp{0}abcdef/x at 0x{0}f"
    assert sizes(triage({f"test/test_{n % 7}.py::T::test_{'x' * n}y": error.format(n) for n in range(200)})) == [200]


def test_a_generic_message_is_split_by_operator(triage):
    names = ["test_out_lerp_xpu_float16", "test_compare_cpu_lerp_xpu_float32", "test_out_cumsum_xpu_float16"]
    assert sizes(triage({f"test/test_ops.py::TestCommonXPU::{name}": mismatch(2, 1) for name in names})) == [2, 1]


def test_the_view_shows_causes_and_files(nightfix, tmp_path):
    report = f"FAILED test/test_a.py::T::test_x - {NO_CUDA}\nFAILED test/test_b.py::T::test_y - {NO_CUDA}\n"
    lines = nightfix("triage", "-", cwd=tmp_path, stdin=report, status=0).out.splitlines()
    assert lines[0] == f"1. {NO_CUDA} [new-test]"
    assert [line.split() for line in lines[-2:]] == [["test/test_a.py", "1", "1"], ["test/test_b.py", "1", "1"]]


def test_the_code_under_test_outranks_decoys(triage, project):
    good = project.commit("Add", {"test_math.py": suite("test_lerp", "test_sum"), "lib/blend.py": "def lerp():\n  1\n"})
    guilty = project.commit("Tidy up", {"lib/blend.py": "def lerp():\n  2\n"})
    project.commit("Document lerp", {"docs/lerp.md": "lerp"})
    project.commit("Explain lerp", {"lib/blend.py": "def lerp():\n  # lerp\n  2\n"})
    project.commit("One more test", {"test_math.py": suite("test_lerp", "test_sum", "test_max")})
    [group] = triage({"test_math.py::TestMath::test_lerp": VAGUE}, "--since", good, repo=project.root)
    assert suspects(group)[0] == guilty
    assert "lib/blend.py" in group["suspects"][0]["reasons"][0]
    assert group["category"] == "undecided"

    [group] = triage({"test_math.py::TestMath::test_lerp": VAGUE}, "--since", guilty, repo=project.root)
    assert guilty not in suspects(group)


def test_a_new_test_is_traced_to_its_commit_through_a_rename(triage, project):
    good = project.commit("Add", {"test_old.py": suite("test_sum")})
    added = project.commit("[CUDA] Test lerp (#77)", {"test_old.py": suite("test_sum", "test_lerp")})
    project.git("mv", "test_old.py", "test_math.py")
    project.commit("Rename")
    failures = {"test_math.py::TestMathXPU::test_lerp_xpu": VAGUE, "test_math.py::TestMathXPU::test_sum_xpu": VAGUE}
    new, old = triage(failures, "--since", good, repo=project.root)
    assert (new["category"], suspects(new)[0], old["category"]) == ("new-test", added, "undecided")
    assert all(part in new["reasons"][-1] for part in (added[:10], "#77", "Nothing shows that it was meant for XPU"))


def test_a_test_is_enabled_only_by_losing_its_own_skip(triage, project):
    source = suite("test_sum", "test_lerp")
    skipped = source.replace("    def test_lerp", "    @skipIfXpu\n    def test_lerp").replace("True)", "1)", 1)
    good = project.commit("Add", {"test_math.py": skipped})
    project.commit("Enable one, tidy another", {"test_math.py": source})
    failures = {f"test_math.py::TestMath::test_{name}": VAGUE for name in ("sum", "lerp")}
    groups = triage(failures, "--since", good, repo=project.root)
    assert [group["category"] for group in groups] == ["undecided", "new-test"]


@pytest.mark.parametrize(("old_name", "category"), [("test_add", "undecided"), ("test_sum_cuda", "new-test")])
def test_a_renamed_test_is_new_only_if_it_was_cudas(triage, project, old_name, category):
    good = project.commit("Add", {"test_math.py": suite(old_name)})
    project.commit("Rename", {"test_math.py": suite("test_sum")})
    [group] = triage({"test_math.py::TestMath::test_sum": VAGUE}, "--since", good, repo=project.root)
    assert group["category"] == category


def test_a_kernels_header_outranks_a_collective_of_the_same_name(triage, project):
    kernel = "#include <native/xpu/Reduce.h>\n\nvoid sum_kernel() {\n}\n"
    good = project.commit("Add", {"src/native/xpu/Kernels.cpp": kernel, "src/native/xpu/Reduce.h": "int items;\n"})
    guilty = project.commit("Count anew", {"src/native/xpu/Reduce.h": "long items;\n"})
    project.commit("Support sum", {"src/xccl/ops.h": "int sum;\n"})
    failures = {"test_ops.py::TestCommonXPU::test_out_sum_xpu_float32": mismatch(2, 1)}
    assert suspects(triage(failures, "--since", good, repo=project.root)[0])[0] == guilty


def test_a_recent_test_without_a_device_is_not_called_new(triage, project):
    added = project.commit("Add", {"test_math.py": suite("test_sum")})
    [group] = triage({"test_math.py::TestMath::test_sum": VAGUE}, repo=project.root)
    assert group["category"] == "undecided" and added[:10] in group["reasons"][-1]


def test_each_commit_that_added_cuda_tests_is_a_cause(triage, project):
    good = project.commit("Add", {"test_math.py": suite("test_sum")})
    project.commit("First", {"test_math.py": suite("test_sum", "test_a", "test_b")})
    project.commit("Second", {"test_math.py": suite("test_sum", "test_a", "test_b", "test_c")})
    failures = {f"test_math.py::TestMath::test_{name}": NO_CUDA for name in "abc"}
    assert sizes(triage(failures, "--since", good, repo=project.root)) == [2, 1]


def test_a_module_that_moved_is_no_missing_package(triage, project):
    project.commit("Add", {"blend.py": "def lerp():\n  1\n", "test_math.py": "import blend\n"})
    project.git("mv", "blend.py", "mixing.py")
    moved = project.commit("Rename")
    [group] = triage({"test_math.py": "ModuleNotFoundError: No module named 'blend'"}, repo=project.root)
    assert (group["category"], suspects(group)[0]) == ("upstream-regression", moved)


def test_suspects_are_followed_through_the_pin(triage, project):
    ops = Project.create(project.root / "third_party/torch-xpu-ops")
    pin = "third_party/xpu.txt"
    good = project.commit("Add", {"test/test_math.py": suite("test_lerp"), pin: ops.head})
    guilty = ops.commit("Speed up", {"src/LerpKernels.cpp": "int fast;\n"})
    move = project.commit("Move the pin", {pin: ops.commit("Other", {"src/Sum.cpp": "int sum;\n"})})
    ops.commit("Not pinned yet", {"src/LerpKernels.cpp": "int faster;\n"})
    [group] = triage({"test/test_math.py::TestMath::test_lerp": VAGUE}, "--since", good, repo=project.root)
    assert suspects(group) == [guilty, move]


def test_a_wrapper_is_read_inside_the_checkout_only(triage, project, tmp_path):
    generator = (
        'def head():\n    return f"check_{n}(in);"\n\n\ndef checks():\n    return f"void check_{n}(int in) {{"\n'
    )
    project.commit("Add", {"torch/_inductor/codegen/cpp_wrapper_cpu.py": generator})

    def reasons(wrapper):
        wrapper.write_text("void run() {\n  check_0(in);\n}\nvoid check_0(int in) {}\n")
        output = f"{wrapper}:2:3: error: 'check_0' was not declared in this scope"
        error = f"CppCompileError: C++ compile error\n\nOutput:\n{output}"
        return " ".join(triage({"test_a.py::T::test_x": error}, repo=project.root)[0]["reasons"])

    inside = reasons(project.root / "a.wrapper.cpp")
    assert "`check_0` at line 2 but defines it only at line 4" in inside
    assert "use is emitted at torch/_inductor/codegen/cpp_wrapper_cpu.py:2, in head" in inside
    assert "definition is emitted at torch/_inductor/codegen/cpp_wrapper_cpu.py:6, in checks" in inside
    assert "line 4" not in reasons(tmp_path / "a.wrapper.cpp")


def test_an_unknown_since_is_refused(nightfix, project):
    result = nightfix("triage", "-", "--since=--all", cwd=project.root, stdin="FAILED a.py::T::test_x - E\n", status=2)
    assert "no commit --all" in result.err
