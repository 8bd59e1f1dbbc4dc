"""The category that an error's text gives."""

import pytest

ON_XPU = "test/test_a.py::TestAXPU::test_x_xpu"
NO_NVCC = "FileNotFoundError: [Errno 2] No such file or directory: 'nvcc'"


@pytest.fixture
def category(nightfix, tmp_path):
    def of(error, test=ON_XPU, repo=tmp_path):
        result = nightfix("triage", "-", "--json", cwd=repo, stdin=f"FAILED {test} - {error}\n", status=0)
        return result.json["groups"][0]["category"]

    return of


def compiling(output):
    command = "g++ a.cpp -Werror" + " -I/usr/include/torch" * 90
    return f"InductorError: CppCompileError: C++ compile error\n\nCommand:\n{command}\n\nOutput:\n{output}"


def off_by(count, total, absolute, relative, rtol):
    allowed = [f" (up to {limit} allowed)" if rtol else "" for limit in (1e-05, rtol)]
    return (
        f"AssertionError: Tensor-likes are not {'close' if rtol else 'equal'}!\n\n"
        f"Mismatched elements: {count} / {total} ({100 * count / total:.1f}%)\n"
        f"Greatest absolute difference: {absolute} at index (0,){allowed[0]}\n"
        f"Greatest relative difference: {relative} at index (1,){allowed[1]}"
    )


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("a.h(3): fatal error C1083: Cannot open include file: 'omp.h': No such file or directory", "infrastructure"),
        ("ld: cannot find -lsycl\ncollect2: error: ld returned 1 exit status", "infrastructure"),
        ("g++: fatal error: Killed signal terminated program cc1plus", "infrastructure"),
        ("a.cpp:9:1: fatal error: error writing to a.s: No space left on device", "infrastructure"),
        (f"a.h:1:1: warning: {'unused ' * 250}\na.h:2:1: fatal error: sycl/sycl.hpp: No such file", "infrastructure"),
        ("a.cpp:5:1: fatal error: cuda_runtime.h: No such file or directory", "new-test"),
        ("a.cpp:5:1: error: 'u0' was not declared in this scope", "backend-bug"),
    ],
    ids=lambda text: text[:30],
)
def test_a_failed_compilation_is_judged_by_the_compilers_error(category, output, expected):
    assert category(compiling(output)) == expected


@pytest.mark.parametrize(
    "error",
    [
        NO_NVCC,
        "FileNotFoundError: [Errno 2] No such file or directory: 'nvidia-smi'",
        "OSError: CUDA_HOME environment variable is not set.",
        "OSError: libcuda.so.1: cannot open shared object file",
        "RuntimeError: No CUDA GPUs are available",
        "ModuleNotFoundError: No module named 'cutlass'",
        "ModuleNotFoundError: pynvml does not seem to be installed",
        "ImportError: cannot import name '_cuda_getDevice' from 'torch._C'",
        "ImportError: cannot import name '_StaticCudaLauncher' from 'torch._C'",
        "RuntimeError: found at least two devices, cuda:0 and xpu:0!",
        "NotImplementedError: Could not run 'aten::view' with arguments from the 'QuantizedXPU' backend.",
        "NotImplementedError: The operator '_TorchScriptTesting::pop' is not currently implemented for the XPU device.",
        'AssertionError: "found cuda:0 and cpu" does not match "found xpu:0 and cpu"',
    ],
)
def test_a_test_that_needs_what_xpu_will_not_have_is_new(category, error):
    assert category(error) == "new-test"


def test_missing_nvidia_software_is_judged_by_the_device(category, project):
    plain = "test/test_a.py::TestA::test_x"
    assert category(NO_NVCC, "test/test_a.py::TestACUDA::test_x_cuda") == "infrastructure"
    assert category(NO_NVCC, plain) == "undecided"
    project.commit("Pin", {"third_party/xpu.txt": "0" * 40})
    assert category(NO_NVCC, plain, repo=project.root) == "new-test"


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        ((1, 6, 0.07, 0.2, 0.001), "undecided"),
        ((4, 30, 0.25, 0.3, 0.016), "undecided"),
        ((1, 6, 3.0, 0.9, 0.001), "backend-bug"),
        ((400, 3000, 0.25, 0.3, 0.016), "backend-bug"),
        ((3, 9000, 64, 0.02, None), "backend-bug"),
        ((3, 9000, 1, 0.02, None), "undecided"),
        ((64, 64, 0.02, 1.0, 1.3e-06), "backend-bug"),
        ((60, 64, 0.02, 37.5, 1.3e-06), "undecided"),
        ((2, 9000, 0.3, 0.05, 1e-07), "backend-bug"),
        ((50, 1000, 0.3, 4.0, 1.3e-06), "backend-bug"),
        ((2, 9000, 0.3, 4.0, 1.3e-06), "undecided"),
    ],
    ids=str,
)
def test_values_are_wrong_where_their_precision_cannot_explain_them(category, figures, expected):
    assert category(off_by(*figures)) == expected


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("AssertionError: Not equal to tolerance rtol=1e-07\n\nx and y nan location mismatch:", "backend-bug"),
        (
            "RuntimeError: Difference from float64 is larger. Original max diff: 0.1, Decomp max diff: nan",
            "backend-bug",
        ),
        ("RuntimeError: \"lerp_cpu\" not implemented for 'Half'", "undecided"),
        ("ImportError: cannot import name 'batched' from 'itertools' (unknown location)", "undecided"),
        ("ImportError: cannot import name 'chdir' from 'shutil' (/usr/lib/python3.10/shutil.py)", "undecided"),
        ("ImportError: cannot import name 'Inf' from 'numpy'", "undecided"),
        (
            "ImportError: cannot import name 'f' from 'torch' (/lib/python3.10/site-packages/torch)",
            "upstream-regression",
        ),
        ("TypeError: ASTSource.__init__() got an unexpected keyword argument 'constexprs'", "undecided"),
        ("TypeError: make_fx() got an unexpected keyword argument 'mode'", "upstream-regression"),
        ('AssertionError: "No space left on device" does not match "Invalid path"', "undecided"),
        ('AssertionError: ""abs_cuda" not implemented for \'Bool\'" does not match "Bad dtype"', "undecided"),
        ('AssertionError: "Invalid path" does not match "No space left on device"', "infrastructure"),
        ('AssertionError: "on (cuda|xpu) only" does not match "xpu is busy"', "undecided"),
    ],
)
def test_a_rule_takes_only_the_errors_that_it_is_about(category, error, expected):
    assert category(error) == expected
