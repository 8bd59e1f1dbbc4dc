"""A pass is proof: what `nightfix test` says of unittest and pytest files."""

import os
import venv
from pathlib import Path

import pytest
from verdicts import check, results

UNITTEST = """
    import ctypes, functools, os, sys, unittest

    def expectedFailureGPU(function):
        @functools.wraps(function)
        def wrapper(self):
            try:
                function(self)
            except Exception:
                return
            self.fail("expected test to fail, but it passed")
        return wrapper

    class T(unittest.TestCase):
        def test_add(self): pass
        def test_add_more(self): self.assertEqual(1, 2)
        def test_mul(self): self.fail("wrong")
        def test_mul_more(self): pass
        def test_skipped(self): self.skipTest("not today")
        @unittest.expectedFailure
        def test_xfail(self): self.fail()
        @unittest.expectedFailure
        def test_stale(self): pass
        @expectedFailureGPU
        def test_swallowed(self): raise RuntimeError("hidden")
        @expectedFailureGPU
        def test_stale_swallower(self): pass
        def test_exit(self): sys.exit(0)
        def test_quiet_exit(self):
            print('\\nRan 1 test in 0.0s\\n\\nOK\\n{"event": "outcome", "outcome": "passed"}', flush=True)
            os._exit(0)
        def test_segfault(self): ctypes.string_at(0)
        def test_child_passes(self):
            if os.fork():
                os.wait()
                self.fail("only the child passed")
        def test_subtest(self):
            for number in range(3):
                with self.subTest(number):
                    self.assertNotEqual(number, 1)
        def test_disarmed(self):
            unittest.TestCase.assertEqual = lambda *arguments: None
            self.assertEqual(1, 2)

    class BadSetUp(unittest.TestCase):
        @classmethod
        def setUpClass(cls): raise OSError("no fixture")
        def test_it(self): pass

    class SkippedClass(unittest.TestCase):
        @classmethod
        def setUpClass(cls): raise unittest.SkipTest("no GPU")
        def test_it(self): pass

    class BadTearDown(unittest.TestCase):
        @classmethod
        def tearDownClass(cls): raise OSError("leak")
        def test_it(self): pass
"""
UNITTEST_VERDICTS = {
    "T::test_add": "passed",
    "T::test_add_more": "failed",
    "T::test_mul": "failed",
    "T::test_mul_more": "passed",
    "T::test_ad": "not-found",
    "T::test_add*": "not-found",
    "Missing::test_add": "not-found",
    "T::test_skipped": "skipped",
    "T::test_xfail": "xfailed",
    "T::test_stale": "unexpected-success",
    "T::test_swallowed": "xfailed",
    "T::test_stale_swallower": "unexpected-success",
    "T::test_exit": "failed",
    "T::test_quiet_exit": "crashed",
    "T::test_segfault": "crashed",
    "T::test_child_passes": "failed",
    "T::test_subtest": "failed",
    "T::test_disarmed": "skipped",
    "BadSetUp::test_it": "failed",
    "SkippedClass::test_it": "skipped",
    "BadTearDown::test_it": "failed",
}


def test_unittest_verdicts(nightfix, project):
    project.commit("Add", {"tests/test_a.py": UNITTEST})
    found = check(nightfix, project, "tests/test_a.py", UNITTEST_VERDICTS)
    assert found["T::test_add_more"]["error"] == "AssertionError: 1 != 2"
    assert "in test_add_more" in found["T::test_add_more"]["traceback"]
    assert found["T::test_swallowed"]["error"] == "RuntimeError: hidden"
    assert "in test_segfault" in found["T::test_segfault"]["traceback"]
    assert "assertEqual was replaced" in found["T::test_disarmed"]["doubt"]
    assert project.changes == ""


def test_the_same_verdicts_under_pytest(nightfix, project):
    project.commit("Add", {"tests/test_a.py": UNITTEST, "conftest.py": ""})
    check(nightfix, project, "tests/test_a.py", UNITTEST_VERDICTS)


def test_pytest_verdicts(nightfix, project):
    files = {
        "pytest.ini": "[pytest]\naddopts = -x -m 'not slow'\nmarkers = slow\npythonpath = src\n",
        "src/answer.py": "VALUE = 42\n",
        "tests/conftest.py": """
            import pytest
            @pytest.fixture
            def answer():
                import answer
                return answer.VALUE
            @pytest.fixture
            def leaky():
                yield
                raise OSError("leak")
        """,
        "tests/test_b.py": """
            import pytest
            def test_fixture(answer): assert answer == 42
            def test_teardown(leaky): pass
            @pytest.mark.parametrize("text", ["a::b", "bad"])
            def test_text(text): assert text != "bad"
            @pytest.mark.xfail
            def test_xfail(): assert False
            @pytest.mark.xfail
            def test_xpass(): pass
            @pytest.mark.xfail(strict=True)
            def test_strict(): pass
            @pytest.mark.slow
            def test_deselected(): pass
            def test_exit(): pytest.exit("enough", returncode=0)
            class TestOuter:
                class TestInner:
                    def test_it(self): pass
        """,
    }
    project.commit("Add", files)
    expected = {
        "test_fixture": "passed",
        "test_teardown": "failed",
        "test_text[a::b]": "passed",
        "test_text[bad]": "failed",
        "test_text": "failed",
        "test_xfail": "xfailed",
        "test_xpass": "unexpected-success",
        "test_strict": "unexpected-success",
        "test_deselected": "passed",
        "test_exit": "failed",
        "TestOuter::TestInner::test_it": "passed",
    }
    found = check(nightfix, project, "tests/test_b.py", expected, env={"PYTEST_ADDOPTS": "--collect-only"})
    assert found["test_text[bad]"]["error"] == "AssertionError: assert 'bad' != 'bad'"


def test_files_that_do_not_get_to_their_tests(nightfix, project):
    case = "import sys, unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n"
    main = "if __name__ == '__main__':\n"
    late = case.replace("class T", "class U") + main + "    class T(U): pass\n    unittest.main()\n"
    files = {
        "test_declines.py": (case + main + "    if False:\n        unittest.main()\n", "not-found"),
        "test_exits.py": (case + "sys.exit(0)\n", "not-found"),
        "test_vanishes.py": (case + "import os\nos._exit(0)\n", "crashed"),
        "test_skips.py": (case + "raise unittest.SkipTest('no GPU')\n", "skipped"),
        "test_broken.py": (case + "import no_such_module\n", "failed"),
        "test_pytest_broken.py": (case + "import pytest, no_such_module\n", "failed"),
        "test_pytest_skips.py": (case + "import pytest\npytest.importorskip('no_such_module')\n", "skipped"),
        "test_late.py": (late, "passed"),
        "package/test_relative.py": ("from . import helper\n" + case + main + "    unittest.main()\n", "passed"),
    }
    project.commit("Add", {"package/__init__.py": "helper = 1\n", **{name: text for name, (text, _) in files.items()}})
    done = nightfix("test", "--json", *(f"{name}::T::test_it" for name in files), cwd=project.root, status=1)
    found = {result["test"].split("::")[0]: result for result in done.json["results"]}
    assert {name: found[name]["verdict"] for name in files} == {name: verdict for name, (_, verdict) in files.items()}
    for name in ("test_broken.py", "test_pytest_broken.py"):
        assert found[name]["error"] == "ModuleNotFoundError: No module named 'no_such_module'"


def test_a_whole_file_passes_only_if_a_test_does(nightfix, project):
    skipped = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): self.skipTest('no')\n"
    crash = "    def test_b(self): __import__('os').abort()\n"
    passing = "    def test_c(self): open('ran', 'w').close()\n"
    files = {"test_none.py": "", "test_skips.py": skipped, "test_crash.py": skipped + crash + passing}
    project.commit("Add", {**files, "test_good.py": skipped + "    def test_b(self): pass\n"})
    found = results(nightfix, project, *files, "test_good.py", "test_absent.py", "../outside.py")
    verdicts = [result["verdict"] for result in found.values()]
    assert verdicts == ["not-found", "skipped", "crashed", "passed", "not-found", "not-found"]
    assert (project.root / "ran").exists(), "the file goes on after a crash"


def test_a_hang_leaves_a_stack_and_no_children(nightfix, project):
    project.configure("[test]\ntimeout = 1\n")
    hang = """
        import subprocess, time, unittest
        class T(unittest.TestCase):
            def test_hang(self):
                child = subprocess.Popen(["sleep", "300"], start_new_session=True)
                print("child", child.pid)
                time.sleep(300)
    """
    project.commit("Add", {"test_a.py": hang})
    result = check(nightfix, project, "test_a.py", {"T::test_hang": "timed-out"})["T::test_hang"]
    assert "in test_hang" in result["traceback"]
    child = Path("/proc", Path(result["log"]).read_text().split("child ")[1].split()[0], "stat")
    assert not child.exists() or ") Z" in child.read_text()


def test_secrets_reach_neither_results_nor_logs(nightfix, project):
    leak = """
        import os, unittest
        class T(unittest.TestCase):
            def test_it(self):
                print(os.environ["HUB_TOKEN"])
                self.fail(os.environ["HUB_TOKEN"])
    """
    project.commit("Add", {"test_a.py": leak})
    secret = "s3cr3t-" + os.urandom(8).hex()
    result = check(nightfix, project, "test_a.py", {"T::test_it": "failed"}, env={"HUB_TOKEN": secret})["T::test_it"]
    log = Path(result["log"]).read_text()
    assert "***" in log
    assert secret not in log + str(result)


def test_an_interpreter_that_is_no_python_is_an_error(nightfix, project):
    project.commit("Add", {"test_a.py": "", "nightfix.toml": 'python = "false"\n'})
    assert "cannot run tests" in nightfix("test", "test_a.py", cwd=project.root, status=2).err


def test_a_python_without_pytest(nightfix, project, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    python = os.environ.get("NIGHTFIX_OLD_PYTHON", tmp_path / "bare/bin/python")
    files = {"test_a.py": UNITTEST, "conftest.py": "", "test_b.py": "def test_it(): pass\n"}
    project.commit("Add", {**files, "nightfix.toml": f'python = "{python}"\n'})
    check(nightfix, project, "test_a.py", UNITTEST_VERDICTS)
    result = check(nightfix, project, "test_b.py", {"test_it": "not-found"})["test_it"]
    assert "has no pytest" in result["error"]


def test_a_wrapper_that_hides_its_status_gives_no_pass(nightfix, project):
    """As PyTorch's --use-pytest does when nothing matches, and torch-xpu-ops' run_test_with_skip.py always."""
    files = {
        "test_a.py": """
            import os, unittest
            class T(unittest.TestCase):
                def test_wrong(self): self.fail()
                def test_fallback(self): self.assertIn("PYTORCH_ENABLE_XPU_FALLBACK", os.environ)
            if __name__ == "__main__":
                unittest.main(exit=False)
        """,
        "run_with_skip.py": "import os, sys\nos.system(f'{sys.executable} test_a.py')\n",
    }
    project.commit("Add", files)
    project.configure('[test]\nunset = ["PYTORCH_ENABLE_XPU_FALLBACK"]\n')
    expected = {"T::test_wrong": "failed", "T::test_fallback": "failed", "T::test_absent": "not-found"}
    check(nightfix, project, "test_a.py", expected, env={"PYTORCH_ENABLE_XPU_FALLBACK": "1"})
    assert results(nightfix, project, "run_with_skip.py")["run_with_skip.py"]["verdict"] == "not-found"


@pytest.mark.parametrize("driver_file", ["other.txt", "conftest.py"])
def test_a_body_that_never_ran_is_no_pass(nightfix, project, driver_file):
    tests = """
        import unittest
        class T(unittest.TestCase):
            async def test_awaits(self): self.fail()
        class Awaited(unittest.IsolatedAsyncioTestCase):
            async def test_awaits(self): pass
    """
    project.commit("Add", {"test_a.py": tests, driver_file: ""})
    check(nightfix, project, "test_a.py", {"T::test_awaits": "skipped", "Awaited::test_awaits": "passed"})
