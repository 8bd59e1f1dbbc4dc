"""Which failures are taken to have one cause."""

import pytest

VAGUE = "AssertionError: False is not true"
NO_CUDA = "AssertionError: Torch not compiled with CUDA enabled"
OPS = "test/test_ops.py::TestCommonXPU::"
CHILD = "RuntimeError: Process 0 exited with error code 10 and exception:"
FRAMES = 'Traceback (most recent call last):\n  File "/x/common.py", line 7, in run\n    getattr(self, test_name)()\n'
NO_PANDAS = "ModuleNotFoundError: No module named 'pandas'"


@pytest.fixture
def causes(nightfix, tmp_path):
    """Each group's title and size."""

    def of(failures, repo=tmp_path):
        report = "".join(f"FAILED {test} - {error}\n" for test, error in failures.items())
        groups = nightfix("triage", "-", "--json", cwd=repo, stdin=report, status=0).json["groups"]
        return [(group["title"], len(group["tests"])) for group in groups]

    return of


def sizes(causes):
    return [size for _, size in causes]


def numbered(errors):
    return {f"{OPS}test_out_{'x' * n}_xpu_float32": error for n, error in enumerate(errors, 1)}


@pytest.mark.parametrize(
    ("tests", "expected"),
    [
        ([f"{OPS}test_mm_size_{rest}_xpu" for rest in ("2_tiled_True", "3_tiled_False")], [2]),
        (["export/test_export.py::A::test_rnn", "export/test_serdes.py::B::test_rnn_serdes_nonstrict"], [2]),
        (["inductor/test_torchinductor.py::A::test_y_xpu", "inductor/test_compile_subprocess.py::A::test_y_xpu"], [2]),
        (["inductor/test_perf.py::A::test_y_xpu", "inductor/test_padding.py::A::test_y_xpu"], [1, 1]),
        ([f"{OPS}test_{name}" for name in ("errors_cat_xpu", "dtypes_cat_xpu", "out_cat_xpu_int8")], [3]),
        ([f"{OPS}test_grad_mode_xpu", f"{OPS}test_out_mode_xpu_int8"], [1, 1]),
        ([*(f"{OPS}test_mm_{n}_tiled_xpu" for n in range(60)), f"{OPS}test_sort_xpu"], [60, 1]),
    ],
)
def test_variants_of_one_test_share_a_generic_message(causes, tests, expected):
    assert sizes(causes(dict.fromkeys(tests, VAGUE))) == expected


@pytest.mark.parametrize(("parameter", "expected"), [("mode", [2]), ("module_info", [1, 1])])
def test_a_known_def_is_one_cause_unless_it_runs_over_a_table(causes, project, parameter, expected):
    source = f"class TestA(TestCase):\n    @values(ALL)\n    def test_pad(self, {parameter}):\n        pass\n"
    project.commit("Add", {"test_a.py": source})
    failures = {f"test_a.py::TestA::test_pad_{value}": VAGUE for value in ("reflect", "circular")}
    assert sizes(causes(failures, repo=project.root)) == expected


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        ([f"{kind}: the layout must be strided here" for kind in ("RuntimeError", "Exception")], [2]),
        ([f"AttributeError: '{kind}' object has no attribute 'peek'" for kind in ("ListVar", "DictVar")], [2]),
        ([f"RuntimeError: the layout must be strided{end}" for end in (" or sparse", " or sp...", "...")], [3]),
        ([f"RuntimeError: the layout must be strided{end}" for end in (" or sparse", " on CPU", "...")], [1, 1, 1]),
        (["RuntimeError: UR error"] * 2, [1, 1]),
        (["AssertionError: Reference result was farther (0.3) from the precise computation"] * 2, [1, 1]),
    ],
)
def test_a_message_groups_by_what_it_says(causes, errors, expected):
    assert sizes(causes(numbered(errors))) == expected


@pytest.mark.parametrize(
    "wrapper",
    [f"{CHILD}\n{FRAMES}", "InductorError: SubprocException: An exception occurred in a subprocess:\n\n" + FRAMES],
    ids=["distributed", "inductor"],
)
def test_a_child_process_error_is_read_through_its_wrapper(causes, wrapper):
    assert causes(numbered([wrapper + NO_CUDA, wrapper + NO_PANDAS])) == [(NO_CUDA, 1), (NO_PANDAS, 1)]


def test_a_child_process_error_outlasts_the_summary(nightfix, tmp_path):
    report = (
        f"===== FAILURES =====\n_____ T.test_x _____\n{FRAMES}{CHILD}\n{FRAMES}{NO_PANDAS}\n\n"
        f"===== short test summary info =====\nFAILED test_a.py::T::test_x - {CHILD}\n"
    )
    [group] = nightfix("triage", "-", "--json", cwd=tmp_path, stdin=report, status=0).json["groups"]
    assert group["title"] == NO_PANDAS


@pytest.mark.parametrize(
    "error",
    [
        "CppCompileError: C++ compile error\n\nOutput:\na.cpp(10): error C2065: '{}': undeclared identifier",
        "CppCompileError: C++ compile error\n\nOutput:\na.o: undefined reference to `{}'\ncollect2: error: ld failed",
        "triton.compiler.errors.CompilationError: at 3:1:\nNameError('{} is not defined')",
    ],
    ids=["msvc", "linker", "triton"],
)
def test_compilations_are_grouped_by_the_compilers_own_error(causes, error):
    assert sizes(causes(numbered(error.format(name) for name in ("rows", "rows", "step")))) == [2, 1]
