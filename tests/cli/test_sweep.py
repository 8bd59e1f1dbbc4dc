"""`sweep` in a project without PyTorch, and its plan in checkouts shaped like PyTorch."""

import pytest
from proposals import as_ops, as_pytorch, device_tests

TESTS = """
    import os
    import sys
    import unittest
    from pathlib import Path
    from unittest import skip


    class T(unittest.TestCase):
        @skip("was slow")
        def test_stale(self):
            pass

        @unittest.skip("broken")
        def test_needed(self):
            self.fail()

        @unittest.skip("flaky")
        def test_fails_the_second_time(self):
            Path(os.environ["FLAG"]).touch(exist_ok=False)

        @unittest.skipIf(sys.platform == "linux", "not here")
        def test_elsewhere(self):
            pass
    """


def test_only_the_removals_that_hold_are_committed(project, nightfix, tmp_path):
    start = project.commit("Add", {"test_x.py": TESTS})
    before = project.read("test_x.py")
    result = nightfix("sweep", ".", "--json", cwd=project.root, env={"FLAG": str(tmp_path / "flag")}, status=0)
    assert [marker["outcome"] for marker in result.json["markers"]] == ["removed", "kept", "kept"]
    assert project.read("test_x.py") == before.replace("from unittest import skip\n", "").replace(
        '    @skip("was slow")\n', ""
    )
    assert project.branch == result.json["branch"] and project.git("rev-parse", "HEAD^") == start
    assert "skipped before, passed now in each of 3 runs" in project.git("log", "-1")
    nightfix("undo", cwd=project.root, status=0)
    assert (project.branch, project.head, project.changes) == ("main", start, "")


def test_a_skip_on_a_class_moves_to_the_test_that_still_fails(project, nightfix):
    body = "class T(unittest.TestCase):\n    def test_a(self): pass\n    def test_b(self): assert 0\n"
    project.commit("Add", {"test_x.py": 'import unittest\n@unittest.skip("old")\n' + body})
    assert "narrowed" in nightfix("sweep", "test_x.py", "--runs", "1", cwd=project.root, status=0).out
    assert project.read("test_x.py") == "import unittest\n" + body.replace(
        "    def test_b", '    @unittest.skip("old")\n    def test_b'
    )


def test_a_removal_that_breaks_a_neighbour_is_dropped_and_the_other_holds(project, nightfix):
    tests = """
        import unittest
        seen = []
        class T(unittest.TestCase):
            @unittest.skip("poisons")
            def test_a(self): seen.append(1)
            def test_b(self): assert not seen
            @unittest.skip("stale")
            def test_c(self): pass
        """
    project.commit("Add", {"test_x.py": tests})
    result = nightfix("sweep", "test_x.py", "--runs", "1", "--json", cwd=project.root, status=0)
    assert [marker["outcome"] for marker in result.json["markers"]] == ["kept", "removed"]
    assert "poisons" in project.read("test_x.py") and project.changes == ""


def test_with_nothing_stale_no_branch_is_made(project, nightfix):
    project.commit(
        "Add",
        {"test_x.py": 'from unittest import *\nclass T(TestCase):\n    @skip("x")\n    def test_a(self): 1 / 0\n'},
    )
    assert "ZeroDivisionError" in nightfix("sweep", "test_x.py", cwd=project.root, status=0).out
    assert (project.git("branch", "--format=%(refname:short)"), project.changes) == ("main", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["test_y.py"], "Did you mean test_x.py"),
        (["/etc"], "no tracked Python file"),
        (["test_x.py", "--runs", "0"], "--runs"),
        (["test_x.py"], "uncommitted"),
    ],
)
def test_refusals(project, nightfix, arguments, message):
    project.commit("Add", {"test_x.py": TESTS})
    project.write({"test_x.py": "mine = 1\n"})
    assert message in nightfix("sweep", *arguments, cwd=project.root, status=2).err
    assert project.read("test_x.py") == "mine = 1\n"


def test_the_plan_leaves_other_hardware_and_systems_alone(project, nightfix):
    markers = {
        '@skipIfXpu(msg="x")': "to-try",
        '@skipGPUIf(True, "x")': "to-try",
        '@unittest.skipIf(TEST_XPU or IS_MACOS, "x")': "to-try",
        "@skipIfWindowsXPU": "left-alone",
        '@unittest.skipIf(TEST_XPU and IS_WINDOWS, "x")': "left-alone",
        '@skipXPUIf(not Xe2_Or_Later, "x")': "left-alone",
        '@skipCUDAIf(True, "x")': None,
        '@unittest.skipIf(not TEST_XPU, "x")': None,
        '@unittest.skip("x")': None,
    }
    body = "".join(f"{marker}\ndef test_{number}(self, device): pass\n" for number, marker in enumerate(markers))
    inline = 'def test_z(self, device):\n    if self.device_type in ("cuda", "xpu"):\n        self.skipTest("x")\n'
    as_pytorch(project, {"test/test_foo.py": device_tests(body + inline)})
    plan = nightfix("sweep", "test", "--dry-run", "--json", cwd=project.root, status=0).json["markers"]
    assert [marker["outcome"] for marker in plan] == [*filter(None, markers.values()), "to-try"]
    assert '+    @skipCUDAIf(True, "x")' in plan[1]["removal"]
    assert '+        if self.device_type == "cuda":' in plan[-1]["removal"]
    assert project.changes == ""


def test_a_test_file_brings_the_skip_lists_that_name_it(project, nightfix):
    listed = 'skip_dict = {"test_a_xpu.py": ("test_1", "test_2"), "test_b_xpu.py": ("test_3",)}\n'
    lists = {"test/xpu/skip_list_common.py": listed, "test/xpu/skip_list_arc.py": listed}
    as_ops(project, {"test/xpu/test_a_xpu.py": "", "test/xpu/test_b_xpu.py": "", **lists})
    plan = nightfix("sweep", "test/xpu/test_a_xpu.py", "--dry-run", "--json", cwd=project.root, status=0).json[
        "markers"
    ]
    assert [marker["outcome"] for marker in plan] == ["left-alone"] * 2 + ["to-try"] * 2
