"""Sharing start-up and devices changes no verdict."""

import os
import shutil

import pytest
from verdicts import check, results

# As strict as a GPU: counting devices makes them unusable in a later fork.
TORCH = """
    import os, types
    open(os.environ["NOTES"] + "/imports", "a").write("torch\\n")
    counted_in = None

    def visible():
        return os.environ.get("ZE_AFFINITY_MASK", os.environ.get("DEVICES", "0")).split(",")

    def is_available():
        global counted_in
        counted_in = counted_in or os.getpid()
        return not os.path.exists(os.environ["NOTES"] + "/lost-" + visible()[0])

    def ones(size, device):
        if counted_in != os.getpid():
            raise RuntimeError("Cannot re-initialize XPU")
        return types.SimpleNamespace(cpu=lambda: size)

    xpu = types.SimpleNamespace(is_available=is_available, device_count=lambda: len(visible()))
"""
HEAD = "import os, time, unittest\nimport torch\ntorch.xpu.is_available()\nclass T(unittest.TestCase):\n"


def cases(count, body="torch.ones(1, device='xpu')"):
    return "".join(f"    def test_{number}(self): {body}\n" for number in range(count))


def all_are(verdict, count):
    return {f"T::test_{number}": verdict for number in range(count)}


@pytest.fixture
def notes(tmp_path, monkeypatch):
    (tmp_path / "notes").mkdir()
    monkeypatch.setenv("NOTES", str(tmp_path / "notes"))
    return tmp_path / "notes"


@pytest.fixture
def checkout(project, notes):
    project.configure('profile = "pytorch-xpu"\nbuild.command = []\n')
    files = {"torch/__init__.py": TORCH, "torch/_dynamo.py": "", ".env": 'export PYTHONPATH="${ELSEWHERE:-$PWD}"\n'}
    project.commit("Add torch", files)
    return project


def test_torch_is_imported_once(nightfix, checkout, notes):
    checkout.commit("Add", {"test/test_a.py": HEAD + cases(6)})
    check(nightfix, checkout, "test/test_a.py", all_are("passed", 6))
    assert (notes / "imports").read_text() == "torch\n"


def test_the_frameworks_libraries_are_imported_once_too(nightfix, checkout, notes):
    library = 'import os\nopen(os.environ["NOTES"] + "/imports", "a").write("filelock\\n")\n'
    checkout.commit("Add", {"filelock.py": library, "test/test_a.py": "import filelock\n" + HEAD + cases(3)})
    check(nightfix, checkout, "test/test_a.py", all_are("passed", 3))
    assert (notes / "imports").read_text() == "torch\nfilelock\n"


@pytest.mark.parametrize(
    "module, line, reason",
    [
        ("_dynamo", "import torch; torch.xpu.is_available()", "did not reach the device"),
        ("__init__", "is_available()", "did not reach the device"),
        ("_dynamo", "import threading; threading.Timer(300, id).start()", "threads"),
        ("_dynamo", "source = open(__file__)", "_dynamo.py open"),
        ("_dynamo", "import tempfile; tempfile.mkdtemp()", "temporary files"),
        ("_dynamo", "raise ImportError('broken')", "broken"),
    ],
)
def test_an_import_that_cannot_be_shared_is_not(nightfix, checkout, module, line, reason):
    path = f"torch/{module}.py"
    checkout.commit("Add", {"test/test_a.py": HEAD + cases(2), path: checkout.read(path) + line + "\n"})
    assert reason in nightfix("test", "test/test_a.py::T::test_0", cwd=checkout.root, status=0).err


def test_torch_from_another_checkout_proves_nothing(nightfix, checkout, tmp_path):
    checkout.commit("Add", {"test/test_a.py": HEAD + cases(1)})
    shutil.copytree(checkout.root / "torch", tmp_path / "other/torch")
    found = check(nightfix, checkout, "test/test_a.py", all_are("skipped", 1), env={"ELSEWHERE": f"{tmp_path}/other"})
    assert "not from this checkout" in found["T::test_0"]["doubt"]


def test_nothing_passes_without_the_device(nightfix, checkout, notes):
    checkout.commit("Add", {"test/test_a.py": HEAD + cases(1, "pass")})
    (notes / "lost-0").touch()
    found = check(nightfix, checkout, "test/test_a.py", all_are("not-found", 1))
    assert "torch.xpu.is_available() is False" in found["T::test_0"]["doubt"]


LOSES = "    def test_loses(self): open(os.environ['NOTES'] + '/lost-' + torch.visible()[0], 'w'); os.abort()\n"


def test_a_lost_device_gives_doubt_and_no_failures(nightfix, checkout):
    checkout.commit("Add", {"test/test_a.py": HEAD + LOSES + cases(20)})
    expected = {"T::test_loses": "crashed", **all_are("not-found", 20)}
    found = check(nightfix, checkout, "test/test_a.py", expected, "--jobs", "1")
    assert all("is_available() is False" in result["doubt"] for result in found.values())


def test_the_other_devices_go_on(nightfix, checkout):
    checkout.commit("Add", {"test/test_a.py": HEAD + LOSES + cases(8)})
    expected = {"T::test_loses": "crashed", **all_are("passed", 8)}
    check(nightfix, checkout, "test/test_a.py", expected, env={"DEVICES": "0,1"})


def test_each_device_has_one_test_at_a_time_and_some_tests_get_all(nightfix, checkout, notes):
    own = "lock = os.environ['NOTES'] + '/' + os.environ['ZE_AFFINITY_MASK']; os.mkdir(lock); time.sleep(0.05); "
    own += "os.rename(lock, lock + '-' + self.id())"
    wants = "    def test_wants(self): len(torch.visible()) > 1 or self.skipTest('needs 2 GPUs')\n"
    counts = "    def test_counts(self): self.assertEqual(torch.xpu.device_count(), 2)\n"
    checkout.commit("Add", {"test/test_a.py": HEAD + cases(6, own) + wants, "test/test_b.py": HEAD + counts})
    tests = [f"test/test_a.py::{name}" for name in [*all_are("", 6), "T::test_wants"]] + ["test/test_b.py"]
    nightfix("test", *tests, cwd=checkout.root, env={"ZE_AFFINITY_MASK": "3,5"}, status=0)
    assert {path.name[0] for path in notes.glob("*test_*")} == {"3", "5"}


def test_a_file_that_sets_a_variable_first_starts_cold(nightfix, project):
    project.configure('test.preload = ["library"]\n')
    test = """
        import os, unittest
        os.environ["MODE"] = "strict"
        import library
        class T(unittest.TestCase):
            def test_0(self): self.assertEqual(library.MODE, "strict")
    """
    project.commit("Add", {"library.py": "import os\nMODE = os.environ.get('MODE')\n", "test_a.py": test})
    check(nightfix, project, "test_a.py", all_are("passed", 1))


def test_an_error_that_blames_the_fork_is_tried_cold(nightfix, project):
    project.configure('test.preload = ["library"]\n')
    library = "import os\nPID = os.getpid()\ndef use(): assert PID == os.getpid(), 'used in a forked subprocess'\n"
    test = "import library, unittest\nclass T(unittest.TestCase):\n" + cases(1, "library.use()")
    project.commit("Add", {"library.py": library, "test_a.py": test})
    check(nightfix, project, "test_a.py", all_are("passed", 1))


@pytest.mark.parametrize("seeding, different", [("", 3), ("random.seed(1); numpy.random.seed(1)", 1)])
def test_randomness_is_that_of_a_new_process(nightfix, project, seeding, different):
    project.configure('test.preload = ["library"]\n')
    test = "import library, unittest\nclass T(unittest.TestCase):\n" + cases(3, "self.fail(library.draw())")
    library = (
        f"import numpy.random, random\n{seeding}\ndef draw(): return f'{{random.random()}} {{numpy.random.rand()}}'"
    )
    project.commit("Add", {"library.py": library, "test_a.py": test})
    draws = [result["error"].split() for result in check(nightfix, project, "test_a.py", all_are("failed", 3)).values()]
    assert [len({draw[column] for draw in draws}) for column in (1, 2)] == [different, different]


def test_running_out_of_memory_in_company_is_tried_alone(nightfix, project, notes):
    hog = """
        import os, time, unittest
        def hog():
            try:
                os.mkdir(os.environ["NOTES"] + "/memory")
            except FileExistsError:
                raise MemoryError from None
            time.sleep(0.3)
            os.rmdir(os.environ["NOTES"] + "/memory")
        class T(unittest.TestCase):
    """
    project.write({"test_a.py": hog})
    project.commit("Add", {"test_a.py": project.read("test_a.py") + cases(2, "hog()")})
    check(nightfix, project, "test_a.py", all_are("passed", 2), "--jobs", "2")


def test_the_longest_test_starts_first(nightfix, project, notes):
    note = "open(os.environ['NOTES'] + '/order', 'a').write(self.id()[-1]); time.sleep(int(self.id()[-1]))"
    project.commit("Add", {"test_a.py": "import os, time, unittest\nclass T(unittest.TestCase):\n" + cases(2, note)})
    for _ in range(2):
        check(nightfix, project, "test_a.py", all_are("passed", 2), "--jobs", "1")
    assert (notes / "order").read_text() == "0110"


@pytest.mark.parametrize("setting, processes", [("", 2), ("test.jobs = 1", 1)])
def test_a_long_file_is_sharded(nightfix, project, notes, setting, processes):
    project.configure(setting or "test.jobs = 2")
    note = "open(f'{os.environ[\"NOTES\"]}/{os.getpid()}', 'a').write('.')"
    project.commit("Add", {"test_a.py": "import os, unittest\nclass T(unittest.TestCase):\n" + cases(400, note)})
    assert results(nightfix, project, "test_a.py")["test_a.py"]["verdict"] == "passed"
    assert [path.read_text() for path in notes.iterdir()] == ["." * (400 // processes)] * processes


def test_builds_use_a_compiler_cache_if_there_is_one(nightfix, project, tmp_path):
    (tmp_path / "ccache").touch(0o755)
    project.configure(
        """build.command = ["sh", "-c", "mkdir build; echo $CMAKE_CXX_COMPILER_LAUNCHER >build/used"]\n"""
    )
    nightfix("test", "test_absent.py", cwd=project.root, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}, status=1)
    assert project.read("build/used") == "ccache\n"
