"""Stale markers in each spelling: only the device's part goes."""

import pytest
from proposals import OPS, PASSED, Proposal, as_ops, as_pytorch, device_tests

FILE = "test/test_foo.py"
TABLE = "torch/testing/_internal/common_methods_invocations.py"
PLAIN = f"{FILE}::TestFooXPU::test_a_xpu"
OP_TEST = f"{FILE}::TestFooXPU::test_a_linalg_det_xpu_float32"
OP_FILE = device_tests("@ops(op_db)\ndef test_a(self, device, dtype, op): pass")


def op_table(skips):
    return f"op_db = [\n    OpInfo(\n        'linalg.det',\n        skips=(\n{skips}\n        ),\n    ),\n]\n"


def test_an_xfail_goes_with_its_comment_and_its_import_and_all_other_bytes_stay(project):
    before = (
        b"\xef\xbb\xbfimport unittest\r\nfrom unittest import expectedFailure, TestCase\r\n\r\n\r\n"
        b"class T(TestCase):\r\n\t# Fails since the parser broke\r\n\t@expectedFailure  # see above\r\n"
        b"\tdef test_a(self): pass  \r\n\t# caf\xc3\xa9\r\n\tdef test_a_more(self): unittest.main()"
    )
    (project.root / "test_x.py").write_bytes(before)
    project.git("add", "test_x.py")
    Proposal(project, {"test_x.py::T::test_a": PASSED})
    assert (project.root / "test_x.py").read_bytes() == before.replace(b"expectedFailure, ", b"").replace(
        b"\t# Fails since the parser broke\r\n\t@expectedFailure  # see above\r\n", b""
    )


def test_an_import_that_is_still_used_stays(project):
    marked = "@pytest.mark.xfail(strict=True)\ndef test_{}(): pass\n"
    project.commit("Add", {"test_x.py": "import pytest\n" + marked.format("a") + marked.format("b")})
    assert Proposal(project, {"test_x.py::test_a": "[XPASS(strict)]"}).changed == ["-@pytest.mark.xfail(strict=True)"]
    assert "-import pytest" in Proposal(project, {"test_x.py::test_b": "[XPASS(strict)]"}).changed


def test_a_name_that_ends_like_a_device_is_no_device_test(project):
    project.commit("Add", {"test_x.py": "import pytest\n@pytest.mark.xfail\ndef test_on_cuda(device): pytest.go()\n"})
    assert Proposal(project, {"test_x.py::test_on_cuda[a]": "[XPASS(strict)]"}).changed == ["-@pytest.mark.xfail"]


def test_only_the_reported_pytest_parameter_loses_its_mark(project):
    values = "pytest.param(1, marks=pytest.mark.xfail), pytest.param(2, marks=pytest.mark.xfail)"
    project.commit(
        "Add", {"test_x.py": f'import pytest\n@pytest.mark.parametrize("n", [{values}])\ndef test_a(n): pass\n'}
    )
    added = Proposal(project, {"test_x.py::test_a[2]": "[XPASS(strict)]"}).added
    assert "[pytest.param(1, marks=pytest.mark.xfail), pytest.param(2)]" in added


def test_a_class_wide_xfail_moves_to_the_tests_that_are_not_reported(project):
    body = "class T(unittest.TestCase):\n    def test_a(self): pass\n    def test_b(self): assert 0\n"
    project.commit("Add", {"test_x.py": "import unittest\n@unittest.expectedFailure\n" + body})
    Proposal(project, {"test_x.py::T::test_a": PASSED})
    assert project.read("test_x.py") == "import unittest\n" + body.replace(
        "    def test_b", "    @unittest.expectedFailure\n    def test_b"
    )


@pytest.mark.parametrize(
    ("marker", "now"),
    [
        ("@expectedFailureXPU", None),
        ("@xfailIf(TEST_XPU)", None),
        ("@xfailIf(IS_MACOS or TEST_XPU)", "@xfailIf(IS_MACOS)"),
        ('@xfailIf(GPU_TYPE in ("cuda", "xpu"))', '@xfailIf(GPU_TYPE == "cuda")'),
        ("@xfailIf((TEST_CUDA or TEST_XPU) and SLOW)", "@xfailIf(TEST_CUDA and SLOW)"),
        ('@decorateIf(unittest.expectedFailure, lambda params: params["device"] == "xpu:0")', None),
    ],
)
def test_decorators(project, marker, now):
    as_pytorch(project, {FILE: device_tests(f"{marker}\n@expectedFailureCUDA\ndef test_a(self, device): pass")})
    assert Proposal(project, {PLAIN: PASSED}).changed == ["-" + marker] + (["+" + now] if now else [])


def test_an_xfail_for_all_devices_stays_for_the_others(project):
    as_pytorch(project, {FILE: device_tests("@unittest.expectedFailure\ndef test_a(self, device): pass")})
    assert 'lambda params: not params["device"].startswith("xpu")' in Proposal(project, {PLAIN: PASSED}).added


def test_a_dtype_that_is_not_reported_keeps_its_xfail(project):
    body = "@expectedFailureXPU\n@dtypes(torch.float, torch.half)\ndef test_a(self, device, dtype): pass"
    as_pytorch(project, {FILE: device_tests(body)})
    assert 'params["dtype"] == torch.float16' in Proposal(project, {PLAIN + "_float32": PASSED}).added


@pytest.mark.parametrize(
    ("scope", "now"),
    [
        ("device_type='xpu'", ""),
        ("device_type=('cuda', 'xpu')", "device_type=('cuda',)"),
        ("device_type=['xpu', 'mps', 'cuda']", "device_type=['mps', 'cuda']"),
        ("device_type='xpu', dtypes=(torch.float, torch.half)", "device_type='xpu', dtypes=(torch.half,)"),
        ("dtypes=(torch.float,)", "dtypes=(torch.float,), device_type=('cpu', 'cuda', 'hpu', 'meta', 'mps', 'xla')"),
    ],
)
def test_decorate_info(project, scope, now):
    entry = "DecorateInfo(unittest.expectedFailure, 'TestFoo', 'test_{}', {}),"
    lines = [entry.format("a", scope), entry.format("a_more", "device_type='xpu'")]
    as_pytorch(project, {FILE: OP_FILE, TABLE: op_table("\n".join(" " * 12 + line for line in lines))})
    assert Proposal(project, {OP_TEST: PASSED}).changed == ["-" + lines[0]] + (
        ["+" + entry.format("a", now)] if now else []
    )


def test_the_last_entry_takes_its_argument_with_it(project):
    entry = "            # Wrong on XPU\n            DecorateInfo(unittest.expectedFailure, device_type='xpu'),"
    as_pytorch(project, {FILE: OP_FILE, TABLE: op_table(entry)})
    Proposal(project, {OP_TEST: PASSED})
    assert project.read(TABLE) == "op_db = [\n    OpInfo(\n        'linalg.det',\n    ),\n]\n"


def test_markers_of_other_devices_and_tests_are_left_alone(project):
    entry = "            DecorateInfo(unittest.expectedFailure, 'TestFoo', 'test_a', device_type='cuda'),"
    as_pytorch(project, {FILE: OP_FILE, TABLE: op_table(entry)})
    assert Proposal(project, {OP_TEST: PASSED}).changed == []


def test_an_entry_that_another_def_shares_stays_for_it(project):
    uses = "@ops(op_db)\n@skipOps(fails)\ndef test_{}(self, device, dtype, op): pass\n"
    text = device_tests(uses.format("a") + uses.format("b"), 'only_for="xpu"', 'fails = {xfail("linalg.det")}\n')
    as_ops(project, {FILE: text})
    assert Proposal(project, {OP_TEST: PASSED}).added == '@skipOps(fails.difference({xfail("linalg.det")}))'
    project.git("checkout", ".")
    both = {OP_TEST: PASSED, OP_TEST.replace("test_a", "test_b"): PASSED}
    assert Proposal(project, both).added == "fails = set()"


@pytest.mark.parametrize(
    ("suffixes", "now"),
    [('("cpu", "cuda", "xpu")', '"test_a_dynamic_shapes": TestFailure(("cpu", "cuda")),'), ('("xpu",)', "")],
)
def test_inductors_test_failures_through_copy_tests(project, suffixes, now):
    copy = f"""
        from inductor.test_template import CommonTemplate, copy_tests
        test_failures = {{
            "test_b_dynamic_shapes": TestFailure(("xpu",)),
            "test_a_dynamic_shapes": TestFailure({suffixes}),
        }}
        Template = make_dynamic_cls(CommonTemplate)
        if HAS_GPU:
            class DynamicGPUTests(TestCase): pass
            copy_tests(Template, DynamicGPUTests, GPU_TYPE, test_failures)
        """
    template = "class CommonTemplate:\n    def test_a(self): pass\n"
    as_pytorch(project, {"test/inductor/test_dynamic.py": copy, "test/inductor/test_template.py": template})
    proposal = Proposal(project, {"inductor/test_dynamic.py::DynamicGPUTests::test_a_dynamic_shapes_xpu": PASSED})
    assert proposal.added == now
    assert proposal.changed[0].startswith('-"test_a_dynamic_shapes"')


def test_a_table_by_device_loses_the_one_dtype(project):
    table = 'inductor_expected_failures_single_sample["{}"] = {{"linalg.det": {{f16, f32}}}}\n'
    text = device_tests(
        "@ops(op_db)\ndef test_a(self, device, dtype, op): pass", top=table.format("cuda") + table.format("xpu")
    )
    as_pytorch(project, {FILE: text})
    assert Proposal(project, {OP_TEST: PASSED}).added == table.format("xpu").replace(", f32", "").strip()


WRAPPER = """
    from xpu_test_utils import XPUPatchForImport
    with XPUPatchForImport(False):
        from test_foo import TestFoo
    instantiate_device_type_tests(TestFoo, globals(), only_for="xpu", allow_xpu=True)
    """
WRAPPED = {
    "test/xpu/test_foo_xpu.py": WRAPPER,
    "test/xpu/xpu_test_utils.py": '_cuda_xfail_xpu_pass = [\n    ("sort", "test_out"),\n]\n',
}


@pytest.mark.parametrize("with_pytorch", [True, False])
def test_an_xfail_inherited_from_cuda_is_exempted_in_the_wrappers_list(project, with_pytorch):
    entry = "            DecorateInfo(unittest.expectedFailure, 'TestFoo', 'test_a', device_type='cuda'),"
    as_pytorch(project, {FILE: OP_FILE, TABLE: op_table(entry)}, WRAPPED) if with_pytorch else as_ops(project, WRAPPED)
    proposal = Proposal(project, {OP_TEST.replace(FILE, "test/xpu/test_foo_xpu.py"): PASSED})
    assert proposal.changed == ['+("linalg.det", "test_a"),']
    assert proposal.files == [f"{OPS}/" * with_pytorch + "test/xpu/xpu_test_utils.py"]


def test_a_skip_list_entry_goes_only_from_the_list_for_all_hardware(project):
    listed = 'skip_dict = {\n    "test_foo_xpu.py": (\n        # Wrong results\n        "test_a_xpu",\n    ),\n}\n'
    as_ops(project, {**WRAPPED, "test/xpu/skip_list_common.py": listed, "test/xpu/skip_list_win.py": listed})
    test = "test/xpu/test_foo_xpu.py::TestFooXPU::test_a_xpu"
    assert Proposal(project, {test: "RuntimeError: wrong"}).changed == []
    assert Proposal(project, test + "\n").files == ["test/xpu/skip_list_common.py"]
    assert project.read("test/xpu/skip_list_common.py") == 'skip_dict = {\n    "test_foo_xpu.py": None,\n}\n'


def test_the_output_is_one_diff_and_the_checkout_is_untouched(project, nightfix):
    marked = "@expectedFailureXPU\ndef test_a(self, device): pass\n"
    as_pytorch(project, {FILE: device_tests(marked + 'def test_b(self, device): torch.ones(1, device="cuda")')})
    report = (
        f"FAILED {PLAIN} - {PASSED}\nFAILED {FILE}::TestFooXPU::test_b_xpu - Torch not compiled with CUDA enabled\n"
    )
    result = nightfix("propose", "-", cwd=project.root, stdin=report + "FAILED test/test_fo.py::T::test_a\n", status=0)
    assert result.out.startswith("# Unverified")
    assert result.out.count("diff --git") == 1
    assert "-    @expectedFailureXPU" in result.out and "device=device" in result.out
    assert "did you mean test/test_foo.py?" in result.err
    assert project.changes == ""


def test_a_file_name_that_repeats_is_refused_unless_one_file_has_the_test(project):
    marked = device_tests("@expectedFailureXPU\ndef test_a(self, device): pass")
    as_pytorch(project, {"test/a/test_foo.py": marked, "test/b/test_foo.py": marked.replace("TestFoo", "TestBar")})
    assert Proposal(project, {"test_foo.py::TestFooXPU::test_a_xpu": PASSED}).files == ["test/a/test_foo.py"]
    project.commit("Copy", {"test/a/test_foo.py": marked, "test/b/test_foo.py": marked})
    assert (
        "ambiguous" in Proposal(project, {"test_foo.py::TestFooXPU::test_a_xpu": PASSED}).json["unmatched"][0]["reason"]
    )
