"""Each recipe other than stale markers, with the near misses that it must leave alone."""

import pytest
from proposals import NO_CUDA, OPS, Proposal, as_ops, as_pytorch, device_tests, mismatch

FILE = "test/test_foo.py"
COPY = "test/xpu/test_foo_xpu.py"
PLAIN = f"{FILE}::TestFooXPU::test_a_xpu"
COPIED = f"{COPY}::TestFooXPU::test_a_xpu"
OP_TEST = f"{FILE}::TestFooXPU::test_a_exp_xpu_float32"
OP_DEF = "@ops(op_db)\ndef test_a(self, device, dtype, op): pass"
CUDA_ENTRY = """
op_db = [OpInfo("exp", decorators=(
    DecorateInfo(toleranceOverride({torch.float: tol(atol=1e-3, rtol=0), torch.int8: tol(1, 0)}), device_type="cuda"),
))]
"""


def plain_test(*lines):
    return device_tests("def test_a(self, device):\n" + "".join(f"    {line}\n" for line in lines))


def test_cudas_tolerance_is_copied_for_one_test_device_and_dtype(project):
    as_pytorch(project, {FILE: device_tests(OP_DEF, top=CUDA_ENTRY)})
    proposal = Proposal(project, {OP_TEST: mismatch(5e-4, 1e-4)})
    assert proposal.kinds == ["fix"]
    assert (
        'toleranceOverride({torch.float32: tol(atol=1e-3, rtol=0)}), "TestFoo", "test_a", device_type="xpu", '
        "dtypes=(torch.float32,),"
    ) in proposal.added
    assert not [line for line in proposal.changed if line[0] == "-"]


@pytest.mark.parametrize(
    ("dtype", "error"),
    [
        ("float32", mismatch("nan", "nan")),
        ("float32", mismatch("inf", "inf")),
        ("float32", mismatch(3.0, 2.0)),
        ("int8", mismatch(1, 0.01, allowed=(0.5, 0))),
    ],
)
def test_no_tolerance_goes_over_a_nan_an_exact_dtype_or_a_wrong_value(project, dtype, error):
    as_pytorch(project, {FILE: device_tests(OP_DEF, top=CUDA_ENTRY)})
    assert Proposal(project, {OP_TEST.replace("float32", dtype): error}).changed == []


def test_a_tolerance_that_cuda_does_not_have_needs_review(project):
    as_pytorch(project, {FILE: device_tests(OP_DEF, top=CUDA_ENTRY)})
    proposal = Proposal(project, {OP_TEST: mismatch(2.04e-3, 1e-2)})
    assert proposal.kinds == ["needs-review"]
    assert "tol(atol=2.1e-03, rtol=1.3e-06)" in proposal.added


def test_inductors_table_gets_cudas_tolerance_and_nothing_else_of_its_entry(project):
    tables = """
        f32 = torch.float32
        inductor_override_kwargs["cuda"] = {("exp", f32): {"atol": 1e-3, "rtol": 0.01, "check_gradient": False}}
        inductor_override_kwargs["xpu"] = {
            "empty": {"assert_equal": False},
        }
        """
    as_pytorch(project, {FILE: device_tests(OP_DEF, top=tables)})
    assert Proposal(project, {OP_TEST: mismatch(5e-4, 1e-4)}).changed == [
        '+("exp", f32): {"atol": 1e-3, "rtol": 0.01},'
    ]


def test_a_tolerance_in_the_body_is_widened_for_the_one_dtype(project):
    body = (
        '@dtypes(torch.float)\ndef test_a(self, device, dtype):\n    atol = 1e-3 if self.device_type == "cuda" else 0'
    )
    as_pytorch(project, {FILE: device_tests(body)})
    added = Proposal(project, {PLAIN + "_float32": mismatch(5e-4, 1e-4)}).added
    assert '== "cuda" or (self.device_type == "xpu" and dtype == torch.float32) else' in added


@pytest.mark.parametrize(
    ("line", "now"),
    [
        ('x = torch.ones(1, device="cuda:0").cuda()', "x = torch.ones(1, device=device).to(device)"),
        (
            "x = y.cuda(non_blocking=True).to('cuda:1')",
            'x = y.to(device, non_blocking=True).to(f"{self.device_type}:1")',
        ),
        ('self.assertEqual(x.device.type, "cuda")', "self.assertEqual(x.device.type, self.device_type)"),
        (
            "torch.cuda.synchronize(torch.cuda.Stream())",
            "torch.accelerator.synchronize(torch.get_device_module(device).Stream())",
        ),
        ('n = 2 if device == "cuda" else 1', ""),
    ],
)
def test_cuda_becomes_the_device_under_test(project, line, now):
    as_pytorch(project, {FILE: plain_test(line)})
    assert Proposal(project, {PLAIN: NO_CUDA}).added == now


@pytest.mark.parametrize(
    ("folder", "top", "now"),
    [
        ("inductor", "", "GPU_TYPE"),
        ("dynamo", "device_type = acc()\n", "device_type"),
        ("fx", "", "torch.accelerator."),
    ],
)
def test_a_test_without_a_device_uses_what_its_file_or_folder_does(project, folder, top, now):
    file = f"test/{folder}/test_x.py"
    as_pytorch(project, {file: f"import torch\n{top}class T:\n    def test_a(self): torch.ones(1).cuda()\n"})
    assert f".to({now}" in Proposal(project, {f"{file}::T::test_a": NO_CUDA}).added


def test_a_device_with_an_index_is_compared_by_its_type(project):
    as_pytorch(project, {FILE: plain_test("self.assertTrue(x.device.type == device)", 'assert "xpu" in device')})
    added = Proposal(project, {PLAIN: "AssertionError: False is not true"}).added
    assert added == "self.assertTrue(x.device.type == torch.device(device).type)"


@pytest.mark.parametrize(
    ("lines", "error", "now"),
    [
        (
            ["n = 2 if x.is_cuda else 1", "self.assertEqual(count(), n)"],
            "AssertionError: 2 != 1",
            "x.is_cuda or x.is_xpu",
        ),
        (
            ['self.assertRaisesRegex(E, "not on cuda", f)'],
            'AssertionError: "not on cuda" does not match "not on xpu"',
            "(cuda|xpu)",
        ),
        (['if self.device_type != "cuda":', "    self.assertEqual(x, y)"], mismatch(3.0, 2.0), None),
        (["if x.is_cuda:", "    self.assertEqual(x, y)"], NO_CUDA, None),
        (["if x.is_cuda:", "    return", "self.assertEqual(x, y)"], mismatch(3.0, 2.0), None),
        (["if x.is_cuda:", '    self.skipTest("no")', "self.assertEqual(x, y)"], mismatch(3.0, 2.0), None),
        (
            ["if x.is_cuda:", '    self.skipTest("no")'],
            "RuntimeError: \"f_xpu\" not implemented for 'Byte'",
            "x.is_xpu",
        ),
    ],
)
def test_a_cuda_condition_is_widened_unless_that_hides_a_wrong_value(project, lines, error, now):
    as_pytorch(project, {FILE: plain_test(*lines)})
    proposal = Proposal(project, {PLAIN: error})
    assert now in proposal.added if now else not proposal.changed


def test_a_cuda_only_decorator_is_widened_for_a_test_that_was_skipped(project):
    as_pytorch(project, {FILE: device_tests("@onlyCUDA\ndef test_a(self, device): pass")})
    assert '@onlyOn(["cuda", "xpu"])' in Proposal(project, {PLAIN: "Skipped: Only runs on cuda"}).added


def test_a_skip_needs_evidence_and_comes_with_an_issue(project):
    as_pytorch(project, {FILE: plain_test("torch.cuda.nvtx.mark(x)")})
    assert Proposal(project, {PLAIN: mismatch(3.0, 2.0)}).changed == []
    proposal = Proposal(project, {PLAIN: NO_CUDA})
    assert proposal.changed == ["+skipXPUIf,", '+@skipXPUIf(True, "Needs nvtx, which only CUDA has")']
    assert PLAIN in proposal.json["candidates"][0]["tracking_issue"]


def test_a_skip_that_is_asked_for_spares_the_defs_other_tests(project):
    body = '@parametrize("fused", [True, False])\n@dtypes(torch.float, torch.half)\n'
    body += "def test_a(self, device, dtype, fused): pass"
    as_pytorch(project, {FILE: device_tests(body)})
    added = Proposal(project, {f"{FILE}::TestFooXPU::test_a_fused_True_xpu_float16": "E"}, "--skip", "No half").added
    assert 'startswith("xpu") and params["fused"] is True and params["dtype"] == torch.float16' in added


@pytest.mark.parametrize("file", [FILE, COPY])
def test_a_reason_stays_text(project, file):
    listed = 'skip_dict = {"test_foo_xpu.py": None}\n'
    as_ops(
        project,
        {FILE: plain_test("pass"), COPY: "from test_bar import TestFoo\n", "test/xpu/skip_list_common.py": listed},
    )
    proposal = Proposal(project, {f"{file}::TestFooXPU::test_a_xpu": "E"}, "--skip", 'it\'s "bad")\nimport os\\')
    assert proposal.kinds == ["skip"]
    assert not [line for line in proposal.changed if line.startswith("+import")]


def test_a_skip_without_a_reason_is_refused(project, nightfix):
    assert "needs a reason" in nightfix("propose", "-", "--skip", " ", cwd=project.root, stdin=PLAIN, status=2).err


def test_upstreams_change_is_merged_into_the_copy_word_by_word(project):
    line = 'self.assertEqual(f(torch.ones(1, device="{}"), {}), {})'
    as_pytorch(
        project, {FILE: plain_test(line.format("cuda", 1, 2))}, {COPY: plain_test(line.format("xpu", 1, 2), "sync()")}
    )
    assert Proposal(project, {COPIED: "AssertionError: 5 != 2"}).changed == []
    project.commit("Change f", {FILE: "import math\n" + plain_test(line.format("cuda", "math.pi", 5))})
    proposal = Proposal(project, {COPIED: "AssertionError: 5 != 2"})
    assert proposal.files == [f"{OPS}/{COPY}"]
    assert proposal.added == "import math " + line.format("xpu", "math.pi", 5)


def test_a_conflict_with_the_copys_own_change_is_left_alone(project):
    as_pytorch(project, {FILE: plain_test("check(2)")}, {COPY: plain_test("check(3)")})
    project.commit("Change", {FILE: plain_test("check(4)")})
    assert Proposal(project, {COPIED: "AssertionError: 4 != 3"}).changed == []


EXPECTATIONS = [
    ('self.assertRaisesRegex(RuntimeError, "bad norm", f)', "ValueError: bad norm: 5", "RuntimeError", "ValueError"),
    (
        'self.assertRaisesRegex(E, "Old words", f)',
        'AssertionError: "Old words" does not match "Entirely new words: 3"',
        "Old",
        "Entirely new",
    ),
    ("self.assertEqual(passes(), 0)", "AssertionError: Scalars are not equal!\n\nExpected 0 but got 3.", "0", "3"),
    (
        'self.assertExpectedInline(g, """x = add(a)""")',
        "AssertionError: 'x' != 'y'\n- x = add(a)\n+ y = add(a)\n : To accept the new output",
        "x =",
        "y =",
    ),
]


@pytest.mark.parametrize(("line", "error", "old", "new"), EXPECTATIONS)
@pytest.mark.parametrize("upstream", ["agrees", "disagrees", "is absent"])
def test_a_new_expectation_is_taken_only_from_upstream(project, line, error, old, new, upstream):
    copy = {COPY: plain_test(line)}
    if upstream == "is absent":
        as_ops(project, copy)
    else:
        as_pytorch(project, {FILE: plain_test(line.replace(old, new) if upstream == "agrees" else line)}, copy)
    proposal = Proposal(project, {COPIED: error})
    assert proposal.kinds == {"agrees": ["fix"], "disagrees": [], "is absent": ["needs-review"]}[upstream]
    assert proposal.added == ("" if upstream == "disagrees" else line.replace(old, new))


def test_reported_output_never_lands_where_it_would_run(project):
    as_ops(project, {COPY: plain_test('self.assertExpectedInline(g, f"""x = 1""")')})
    assert Proposal(project, {COPIED: "AssertionError: 'x' != 'y'\n- x = 1\n+ {exit()}\n"}).changed == []


HELPER = "def {}(value, factor):\n    return value * factor + offset\n"


@pytest.mark.parametrize(
    ("change", "error", "now"),
    [
        (
            {"torch/a.py": HELPER.format("grow")},
            "cannot import name 'scale' from 'torch.a'",
            "from torch.a import grow def test_a(): grow(1, 2)",
        ),
        (
            {"torch/a.py": "", "torch/b.py": HELPER.format("scale")},
            "cannot import name 'scale' from 'torch.a'",
            "from torch.b import scale",
        ),
        (
            {"torch/a.py": None, "torch/c.py": HELPER.format("scale")},
            "No module named 'torch.a'",
            "from torch.c import scale",
        ),
        ({"torch/a.py": "def other(path):\n    print(path)\n"}, "cannot import name 'scale' from 'torch.a'", ""),
    ],
)
def test_a_name_is_followed_unless_it_was_deleted(project, change, error, now):
    as_pytorch(
        project, {"torch/a.py": HELPER.format("scale"), FILE: "from torch.a import scale\ndef test_a(): scale(1, 2)\n"}
    )
    project.commit("Move", change)
    assert Proposal(project, {f"{FILE}::test_a": "ImportError: " + error}).added == now


def test_a_renamed_attribute_is_followed(project):
    as_pytorch(project, {"torch/a.py": HELPER.format("scale"), FILE: plain_test("torch.a.scale(x.scale, 2)")})
    project.commit("Rename", {"torch/a.py": HELPER.format("grow")})
    added = Proposal(project, {PLAIN: "AttributeError: module 'torch.a' has no attribute 'scale'"}).added
    assert added == "torch.a.grow(x.scale, 2)"


@pytest.mark.parametrize(
    ("name", "now"),
    [("math", "import math"), ("F", "import torch.nn.functional as F"), ("onlyCPU", "onlyCPU,"), ("typo", "")],
)
def test_a_missing_import_is_added_as_other_tests_spell_it(project, name, now):
    other = (
        "import torch.nn.functional as F\nfrom torch.testing._internal.common_device_type import (\n    onlyCPU,\n)\n"
    )
    as_pytorch(project, {FILE: plain_test(f"{name}.go()"), "test/test_other.py": other})
    assert Proposal(project, {PLAIN: f"NameError: name '{name}' is not defined"}).added == now


@pytest.mark.parametrize(("options", "is_added"), [('only_for=("cuda", "xpu")', True), ('only_for="cuda"', False)])
def test_allow_xpu_is_added_unless_the_class_is_for_other_devices(project, options, is_added):
    as_pytorch(project, {FILE: device_tests("def test_a(self, device): pass", options)})
    proposal = Proposal(project, {PLAIN: "AttributeError: module '__main__' has no attribute 'TestFooXPU'"})
    assert ("allow_xpu=True" in proposal.added) == is_added


@pytest.mark.parametrize(
    ("macro", "now"),
    [
        (
            'AT_DISPATCH_FLOATING_TYPES(t, "f_xpu", [&] { go(); });',
            'AT_DISPATCH_FLOATING_TYPES_AND(at::ScalarType::Half, t, "f_xpu"',
        ),
        ('AT_DISPATCH_ALL_TYPES_AND(kBool, t, "f_xpu", [&] { go(); });', "AT_DISPATCH_ALL_TYPES_AND2(kBool, kHalf, t,"),
        ('AT_DISPATCH_V2(t, "f_xpu", AT_WRAP([&] { go(); }), kBool);', "kBool, kHalf);"),
        ('AT_DISPATCH_ALL_TYPES(t, "g_xpu", [&] { go(); });', None),
    ],
)
def test_a_missing_dtype_is_offered_for_review(project, macro, now):
    as_ops(project, {"src/F.cpp": f"void f() {{\n  {macro}\n}}\n"})
    proposal = Proposal(project, {PLAIN: "RuntimeError: \"f_xpu\" not implemented for 'Half'"})
    assert (now in proposal.added and proposal.kinds == ["needs-review"]) if now else not proposal.changed


@pytest.mark.parametrize(("operator", "now"), [("lu.out", ['+"lu.out",']), ("ormqr", [])])
def test_a_missing_operator_is_offered_for_the_fallback_list(project, operator, now):
    listed = 'void f() {\n  std::vector<std::string> fallback_list = {\n      "_eig",\n      "ormqr",\n  };\n}\n'
    as_ops(project, {"src/XPUFallback.cpp": listed})
    error = f"NotImplementedError: The operator 'aten::{operator}' is not currently implemented for the XPU device."
    assert Proposal(project, {PLAIN: error}).changed == now


def test_two_edits_that_each_need_a_new_argument_share_it(project):
    as_pytorch(project, {FILE: device_tests(OP_DEF, top='op_db = [OpInfo("exp")]\n')})
    errors = {OP_TEST.replace("float32", dtype): mismatch(2e-5, 1e-5) for dtype in ("float32", "complex64")}
    added = Proposal(project, errors).added
    assert (added.count("decorators="), added.count("DecorateInfo(")) == (1, 2)


def test_a_skip_list_takes_a_test_of_pytorch_once(project):
    as_ops(
        project, {"test/xpu/skip_list_common.py": 'skip_dict = {\n    f"{PYTORCH_TEST_DIR}/test_foo.py": None,\n}\n'}
    )
    assert '"test_a_xpu",' in Proposal(project, {PLAIN: "E"}, "--skip", "No such feature").added
    assert Proposal(project, {PLAIN: "E"}, "--skip", "No such feature").changed == []


@pytest.mark.parametrize(("name", "kind"), [("get_arch_list", "fix"), ("list_gpu_processes", "skip")])
def test_the_checkouts_xpu_module_tells_what_xpu_lacks(project, name, kind):
    as_pytorch(
        project, {FILE: plain_test(f"torch.cuda.{name}()"), "torch/xpu/__init__.py": "def get_arch_list(): pass\n"}
    )
    assert Proposal(project, {PLAIN: NO_CUDA}).kinds == [kind]


def test_a_variable_that_names_cuda_becomes_the_accelerator(project):
    as_pytorch(
        project, {FILE: device_tests("def test_a(self, device): torch.ones(1, device=GPU)", top='GPU = "cuda"\n')}
    )
    assert Proposal(project, {PLAIN: NO_CUDA}).added.startswith("GPU = acc.type if")
