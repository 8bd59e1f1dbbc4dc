"""An edit reaches no other test, device or check than it is for."""

import pytest
from proposals import NO_CUDA, OPS, PASSED, Proposal, as_pytorch, device_tests, mismatch

FILE = "test/test_foo.py"
CLASS = f"{FILE}::TestFooXPU::"
PLAIN = CLASS + "test_a_xpu"
OP_DEF = "@ops(op_db)\ndef test_a(self, device, dtype, op): pass"
SMALL = mismatch(2e-4, 1e-4)


def propose(project, lines, error, *options, test=PLAIN, above="", parameters="", top=""):
    body = "".join(f"    {line}\n" for line in lines)
    as_pytorch(project, {FILE: device_tests(f"{above}def test_a(self, device{parameters}):\n{body}", top=top)})
    return Proposal(project, {test: error}, *options)


@pytest.mark.parametrize(
    ("lines", "is_fix"),
    [
        (["if not x.is_cuda:", "    self.assertEqual(a, b, atol=1e-5)"], False),
        (["if x.is_cuda:", "    assertEqual(a.shape, b.shape)", "else:", "    assertEqual(a, b, atol=0)"], False),
        (["if x.is_cuda:", "    a = b = norm(x, eps=1e-5)", "self.assertEqual(a, b)"], False),
        (["self.assertEqual(b if x.is_cuda else a, b, atol=1e-5)"], False),
        (["if x.is_cuda:", "    self.assertEqual(a, b, atol=1e-3)", "else:", "    self.assertEqual(a, b)"], True),
        (["if x.is_cuda:", "    if half:", "        atol, rtol = 1e-3, 0", "self.assertEqual(a, b, atol=atol)"], True),
        (['options = {"atol": 1e-3} if x.is_cuda else {}', "self.assertEqual(a, b, **options)"], True),
        (["self.assertEqual(a, b, atol=1e-3 if x.is_cuda else 0)"], True),
    ],
)
def test_cudas_branch_is_a_tolerance_only_if_it_differs_in_nothing_else(project, lines, is_fix):
    assert (propose(project, lines, SMALL).kinds == ["fix"]) == is_fix


@pytest.mark.parametrize(
    ("test", "twin"), [("x_cuda.is_cuda", "x_cuda.is_xpu"), ('"cuda" in on_cuda', '"xpu" in on_cuda')]
)
def test_a_variable_named_after_cuda_keeps_its_name(project, test, twin):
    assert f"{test} or {twin} else" in propose(project, [f"atol = 1e-3 if {test} else 0"], SMALL).added


@pytest.mark.parametrize(
    "tables",
    [
        """op_db = [OpInfo("exp", decorators=(
            DecorateInfo(toleranceOverride({torch.float: tol(0.5, 0.5)}), device_type="cuda"),
            DecorateInfo(toleranceOverride({torch.float: tol(2e-5, 0)}), "TestFoo", "test_a", device_type="cuda"),
        ))]""",
        """inductor_override_kwargs["cuda"] = {("exp", torch.float): {"atol": 2e-5}, "exp": {"atol": 0.5}}
inductor_override_kwargs["xpu"] = {}""",
    ],
)
def test_a_tolerance_that_cuda_overrides_is_not_copied(project, tables):
    as_pytorch(project, {FILE: device_tests(OP_DEF, top=tables)})
    assert "0.5" not in Proposal(project, {CLASS + "test_a_exp_xpu_float32": SMALL}).added


@pytest.mark.parametrize(
    ("lines", "now"),
    [
        (['device = "cpu"', "a = f(device)", 'device = "cuda"'], "device = self.device_type"),
        (['for device in ["cpu"]:', "    x.cuda()"], "x.to(self.device_type)"),
        (["class M:", "    def go(self):", '        autocast("cuda")'], "autocast(torch.device(device).type)"),
        (["x.cuda()", "if torch.cuda.is_available():", "    y.cuda()"], "x.to(device)"),
    ],
)
def test_the_device_under_test_is_named_by_something_that_means_it(project, lines, now):
    assert propose(project, lines, NO_CUDA).added == now


def test_a_gpu_classs_xfail_stays_for_cuda(project):
    body = "class T:\n    device = GPU_TYPE\n    @unittest.expectedFailure\n    def test_a(self): self.common()\n"
    as_pytorch(project, {FILE: "import unittest\n" + body})
    assert "@xfailIf(not TEST_XPU)" in Proposal(project, {f"{FILE}::T::test_a": PASSED}).added


def test_a_computed_list_of_devices_is_left_alone(project):
    table = 'op_db = [OpInfo("exp", skips=(DecorateInfo(unittest.expectedFailure, device_type=GPUS),))]'
    as_pytorch(project, {FILE: device_tests(OP_DEF, top=table)})
    assert Proposal(project, {CLASS + "test_a_exp_xpu_float32": PASSED}).changed == []


def test_a_skip_in_the_body_stays_for_the_other_dtypes(project):
    lines = ['if self.device_type == "xpu":', '    self.skipTest("no")', "go()"]
    above = "@dtypes(torch.half, torch.float)\n"
    proposal = propose(project, lines, "Skipped", test=PLAIN + "_float32", above=above, parameters=", dtype")
    assert proposal.added == 'if self.device_type == "xpu" and dtype == torch.float16:'


def test_a_skip_in_set_up_stays_for_the_other_tests(project):
    above = 'def setUp(self):\n    if TEST_XPU:\n        self.skipTest("no")\ndef test_b(self, device): pass\n'
    assert propose(project, ["go()"], "Skipped", above=above).changed == []


def test_an_xfail_stays_for_the_other_values(project):
    above = '@expectedFailureXPU\n@parametrize("mode", ["a", "b"])\n'
    proposal = propose(project, ["go()"], PASSED, test=CLASS + "test_a_mode_a_xpu", above=above, parameters=", mode")
    assert 'startswith("xpu") and params["mode"] == "b",' in proposal.added


def test_an_entry_for_a_whole_class_stays_so_for_its_other_dtypes(project):
    entry = 'DecorateInfo(unittest.expectedFailure, "TestFoo", device_type="xpu", dtypes=(torch.half,{}))'
    as_pytorch(project, {FILE: device_tests(OP_DEF, top=f'OpInfo("exp", skips=({entry.format(" torch.float")},))')})
    assert entry.format("") in Proposal(project, {CLASS + "test_a_exp_xpu_float32": PASSED}).added


@pytest.mark.parametrize(
    ("comment", "goes"),
    [
        ("# Checks that a bad stride raises an error, see https://example.org/1", False),
        ("# Skipped on ROCm, see #4321", False),
        ("# Checks fail on XPU", True),
        ("# https://example.org/1", True),
    ],
)
def test_a_comment_goes_only_if_it_is_about_the_marker(project, comment, goes):
    assert (f"-{comment}" in propose(project, ["go()"], "Skipped", above=f"{comment}\n@skipIfXpu\n").changed) == goes


@pytest.mark.parametrize(
    ("arguments", "name", "condition"),
    [
        ('"dtype", [torch.half, torch.float]', "float16_xpu_float16", 'params["dtype"] == torch.float16'),
        ('"m,n", [(1, 2), (3, 4)]', "m_3_n_4_xpu", 'params["m"] == 3 and params["n"] == 4'),
        ('"dim", [0, None]', "dim1_xpu", 'params["dim"] is None'),
    ],
)
def test_a_skip_is_for_the_values_in_the_tests_name(project, arguments, name, condition):
    options = {"test": f"{CLASS}test_a_{name}", "above": f"@parametrize({arguments})\n", "parameters": ", dtype"}
    assert condition in propose(project, ["go()"], "E", "--skip", "No", **options).added


def test_a_skip_spares_the_variants_that_one_entry_makes(project):
    table = 'op_db = [OpInfo("reduce", variant_test_name=kind) for kind in ("mean", "prod")]'
    as_pytorch(project, {FILE: device_tests(OP_DEF, top=table)})
    added = Proposal(project, {CLASS + "test_a_reduce_mean_xpu_float32": "E"}, "--skip", "No").added
    assert 'params["op"].formatted_name == "reduce_mean"' in added and "DecorateInfo" not in added


def test_a_mixins_def_is_skipped_only_for_all_its_classes(project):
    classes = "class Base:\n    def test_a(self): pass\nclass One(Base): pass\nclass Two(Base): pass\n"
    as_pytorch(project, {FILE: classes})
    one, two = (f"{FILE}::{name}::test_a" for name in ("One", "Two"))
    assert Proposal(project, {one: "E"}, "--skip", "No").changed == []
    assert Proposal(project, {one: "E", two: "E"}, "--skip", "No").added.count("@skipIfXpu") == 1


def test_inductors_decorator_of_the_same_name_is_not_used(project):
    top = "from torch.testing._internal.inductor_utils import skipXPUIf\n"
    assert "@decorateIf(" in propose(project, ["go()"], "E", "--skip", "No", top=top).added


def test_an_import_under_main_comes_too_late(project):
    late = 'if __name__ == "__main__":\n    from torch.testing._internal.common_utils import skipIfXpu\n'
    as_pytorch(project, {FILE: "import torch\nclass T:\n    def test_a(self): pass\n" + late})
    Proposal(project, {f"{FILE}::T::test_a": "E"}, "--skip", "No")
    assert "import skipIfXpu" in project.read(FILE).partition("class T")[0]


COPIED = """
    from failures import TestFailure
    class Template:
        def test_a(self):
            "About it."
            go()
        def test_b(self): go()
    Dynamic = make_dynamic_cls(Template)
    failures = {
        "test_z_dynamic_shapes": TestFailure(("cpu",)),
    }
    class GPUTests: pass
    class DynamicTests: pass
    copy_tests(Template, GPUTests, GPU_TYPE)
    copy_tests(Dynamic, DynamicTests, GPU_TYPE, failures)
"""


@pytest.mark.parametrize(
    ("test", "now"),
    [
        ("GPUTests::test_a_xpu", '"About it."\n        if self.device == "xpu":'),
        ("GPUTests::test_b_xpu", "    def test_b(self): go()\n"),
        ("DynamicTests::test_a_dynamic_shapes_xpu", '"test_a_dynamic_shapes": TestFailure(("xpu",), is_skip=True),'),
    ],
)
def test_a_copied_test_is_skipped_for_its_device_alone(project, test, now):
    as_pytorch(project, {FILE: COPIED})
    Proposal(project, {f"{FILE}::{test}": "E"}, "--skip", "No")
    assert now in project.read(FILE)


@pytest.mark.parametrize("entries", ['"test_z"\n    ', '"test_z", "test_y",\n    ', '"test_z", "test_y"'])
def test_a_skip_list_keeps_its_comments(project, entries):
    listed = f'skip_dict = {{\n    "../../../../{FILE}": (\n        # Hangs\n        {entries}),\n}}\n'
    body = "@dtypes(torch.half, torch.float)\ndef test_a(self, device, dtype): pass"
    as_pytorch(project, {FILE: device_tests(body)}, {"test/xpu/skip_list_common.py": listed})
    Proposal(project, {PLAIN + "_float16": "E"}, "--skip", "No")
    text = project.read(f"{OPS}/test/xpu/skip_list_common.py")
    (names,) = eval(text.partition("=")[2]).values()
    assert "# Hangs" in text and (names[0], names[-1]) == ("test_z", "test_a_xpu_float16")
