"""The NaN recipe through `propose`: which calls it rewrites, and what the rewritten code computes."""

import math
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from support import Project

HERE = Path(__file__).with_name("nan_min_max")
KERNELS = "aten/src/ATen/native/cuda"
CUDA_KERNEL = f"{KERNELS}/MaxMinKernels.cuh"
CPP_KERNEL = f"{KERNELS}/MaxMinKernels.cpp"
# The width of each type, and of its mantissa.
FLOATS = {"float16": (16, 10), "bfloat16": (16, 7), "float32": (32, 23), "float64": (64, 52)}
INTEGERS = [0, 1, 7, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]


@pytest.fixture
def rewrite(nightfix, tmp_path):
    """Applies what nightfix proposes for a NaN mismatch in each operator, and returns the kernel."""

    def apply(kernel, operators=("maximum",), headers=None, difference="nan", path=CUDA_KERNEL):
        project = Project.create(tmp_path / "project", 'profile = "pytorch-cuda"')
        body = "".join(f"    def test_{op}_nan(self):\n        torch.{op}(a, b)\n\n" for op in operators)
        tests = f"import torch\n\n\nclass TestOps(TestCase):\n{body}"
        project.commit("Add the kernels", {path: kernel, "test/test_ops.py": tests, **(headers or {})})
        for op in operators:
            report = (
                f"FAIL: test_{op}_nan (__main__.TestOps.test_{op}_nan)\n{'-' * 70}\n"
                "Traceback (most recent call last):\n"
                f'  File "test/test_ops.py", line 6, in test_{op}_nan\n'
                "AssertionError: Tensor-likes are not close!\n\nMismatched elements: 1 / 2 (50.0%)\n"
                f"Greatest absolute difference: {difference} at index (0,) (up to 1e-05 allowed)\n"
            )
            diff = nightfix("propose", "-", cwd=project.root, stdin=report, status=0).out
            subprocess.run(["git", "apply", "--allow-empty"], cwd=project.root, input=diff, text=True, check=True)
        return project.read(path)

    return apply


def special_patterns(width, mantissa):
    sign, infinity = 1 << width - 1, (1 << width - 1) - (1 << mantissa)
    one, nan = infinity >> 1 & infinity, infinity | 1 << mantissa - 1
    magnitudes = [0, 1, one, one + 1, infinity - 1, infinity, nan, nan | 5]
    return [*magnitudes, *(sign | magnitude for magnitude in magnitudes)]


def value_of(dtype, bits):
    if dtype == "bfloat16":
        return value_of("float32", bits << 16)
    code = {"float16": "e", "float32": "f", "float64": "d", "int32": "i"}[dtype]
    return struct.unpack(f"<{code}", bits.to_bytes(struct.calcsize(code), "little"))[0]


def expected_forms(op, dtype, a, b, results):
    """The bits of each result of forms.cuh. Those that the compiler may choose are checked here."""

    def select(left, right):
        x, y = value_of(dtype, left), value_of(dtype, right)
        return left if (x > y if op == "max" else x < y) or math.isnan(x) else right

    if dtype == "int32":
        return [select(a, b)]
    zero, _, one, _, _, infinity, _, _, sign, *_ = special_patterns(*FLOATS[dtype])
    nan, plus_one, evaluations = results[3], results[6], results[9]
    assert math.isnan(value_of(dtype, nan))
    assert value_of(dtype, evaluations) == 2
    exact = value_of(dtype, select(a, b)) + 1
    assert value_of(dtype, plus_one) == pytest.approx(exact, rel=2 ** -FLOATS[dtype][1], nan_ok=True)

    scalars = [select(a, b), select(zero, b), select(a, zero), nan, select(a, nan), select(select(a, b), one), plus_one]
    written = [select(select(a, b), b), select(a, b), evaluations]
    lanes = [select(a, b), select(b, a), a, b]
    broadcast = [*(select(lane, zero) for lane in (a, b, a, b)), *(select(zero, lane) for lane in (b, a, a, b))]
    extremes = [select(a, sign | infinity), select(infinity, b), select(a, sign), select(sign, b)]
    return [*scalars, *written, *lanes, *broadcast, *extremes, *(lanes if dtype == "float32" else [])]


needs_cuda = pytest.mark.skipif(not shutil.which("nvcc") or not shutil.which("nvidia-smi"), reason="needs CUDA")
HOST = ["g++", "-x", "c++", "-O2", "-Wall", "-Wextra", "-Werror"]


@pytest.mark.parametrize(
    ("compiler", "path"),
    [
        pytest.param(HOST, CPP_KERNEL, id="host"),
        pytest.param(HOST, CUDA_KERNEL, id="cuda-on-host"),
        pytest.param(["nvcc", "-O3", "--extended-lambda", "-arch=native"], CUDA_KERNEL, id="nvcc", marks=needs_cuda),
    ],
)
def test_every_rewritten_form_is_right_bit_for_bit(rewrite, tmp_path, compiler, path):
    forms = (HERE / "forms.cuh").read_text()
    kernel = rewrite(forms + forms.replace("max", "min"), operators=("maximum", "minimum"), path=path)
    assert "*out = max(a, b);" in kernel and "*out = min(a, b);" in kernel

    program = tmp_path / "forms"
    (tmp_path / "rewritten.h").write_text(kernel)
    options = ["-std=c++17", "-I", tmp_path]
    subprocess.run([*compiler, *options, HERE / "main.cu", "-o", program], check=True)
    patterns = [*(special_patterns(*shape) for shape in FLOATS.values()), INTEGERS] * 2
    stdin = "".join(f"{len(each)} {' '.join(map(hex, each))}\n" for each in patterns)
    lines = subprocess.run([program], input=stdin, capture_output=True, text=True, check=True).stdout.splitlines()
    assert len(lines) == sum(len(each) ** 2 for each in patterns)
    wrong = set()
    for line in lines:
        op, dtype, *words = line.split()
        a, b, *results = (int(word, 16) for word in words)
        for form, (found, expected) in enumerate(zip(results, expected_forms(op, dtype, a, b, results), strict=True)):
            if found != expected:
                wrong.add((op, dtype, form, hex(expected), hex(found)))
    assert sorted(wrong) == []


def kernel_returning(expression, op="maximum", top=""):
    return (
        f"{top}template <typename scalar_t>\n"
        f"struct Functor {{\n  scalar_t operator()(scalar_t a, scalar_t b) const {{ return {expression}; }}\n}};\n"
        f"void {op}_kernel_cuda(TensorIteratorBase& iter) {{ gpu_kernel(iter, Functor<float>()); }}\n"
    )


@pytest.mark.parametrize(
    ("bare", "kept"),
    [
        ("::fmax(a, b)", "(a > b || a != a) ? a : b"),
        ("2 * std::min(a, scalar_t(6))", "2 * (a >= scalar_t(6) ? scalar_t(6) : a)"),
        ("sycl::fmax(-INFINITY, b)", "-INFINITY > b ? -INFINITY : b"),
        ("fmax(a, 0)", "a <= static_cast<scalar_t>(0) ? static_cast<scalar_t>(0) : a"),
        ("fmaxf(a + b, 0.5f)", "[](auto lhs) { return lhs <= 0.5f ? 0.5f : lhs; }(static_cast<float>(a + b))"),
    ],
)
def test_each_call_gets_its_shortest_form(rewrite, bare, kept):
    assert rewrite(kernel_returning(bare), path=CPP_KERNEL) == kernel_returning(kept)


def test_cuda_compares_with_a_constant_in_a_way_that_ptxas_keeps(rewrite):
    kept = "a - scalar_t(1) <= scalar_t(1) - a ? scalar_t(1) : a"
    assert rewrite(kernel_returning("::fmax(a, scalar_t(1))")) == kernel_returning(kept)


def test_integer_code_and_other_operators_are_untouched(rewrite):
    source = """\
template <typename T> struct OnIntegers { T operator()(T a, T b) const { return std::max(a, b); } };
template <typename T> struct OfFmax { T operator()(T a, T b) const { return ::fmax(a, b); } };
void fmax_kernel_cuda(TensorIteratorBase& iter) { gpu_kernel(iter, OfFmax<float>()); }
void maximum_kernel_cuda(TensorIteratorBase& iter) {
  const int64_t size = iter.numel();
  const auto blocks = std::min(size / 4, limits().blocks);
  if (isIntegralType(iter.dtype(), true)) {
    gpu_kernel(iter, OnIntegers<int>());
  } else {
    gpu_kernel(iter, [] GPU_LAMBDA(scalar_t a, scalar_t b) -> scalar_t { return ::max(a, b); });
  }
}
"""
    assert rewrite(source) == source.replace("return ::max(a, b)", "return (a > b || a != a) ? a : b")


@pytest.mark.parametrize(("op", "difference"), [("fmax", "nan"), ("maximum", "2.5")])
def test_nothing_is_proposed_unless_a_nan_is_wrongly_lost(rewrite, op, difference):
    source = kernel_returning("::fmax(a, b)", op)
    assert rewrite(source, operators=[op], difference=difference) == source


def test_a_helper_that_keeps_nan_is_preferred_to_a_new_form(rewrite):
    helpers = {
        f"{KERNELS}/Loops.cuh": "template <class T> T max_number(T x, T y) { return isnan(x) ? y : ::max(x, y); }",
        f"{KERNELS}/Safe.cuh": "namespace safe {\n"
        "template <class T> __device__ T max(T x, T y) { return isnan(y) ? y : std::max(x, y); }\n}",
    }
    loops = "#include <ATen/native/cuda/Loops.cuh>\n"
    kernel = rewrite(kernel_returning("::fmax(a, b)", top=loops), headers=helpers)
    assert kernel == kernel_returning("safe::max(a, b)", top="#include <ATen/native/cuda/Safe.cuh>\n" + loops)
