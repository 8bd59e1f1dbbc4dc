import json
import os
import sys

import pytest
from small_projects import WRONG_KERNEL, Pinned, script_setting, write_report
from support import Project

DOUBLE = "test_kernel.py::TestKernel::test_double"
GOOD_KERNEL = {"kernel.py": "def double(x):\n    return 2 * x\n"}


def verdict(nightfix, project):
    return nightfix("test", DOUBLE, "--json", cwd=project.root).json["results"][0]["verdict"]


def build(nightfix, project, *options, status=0, env=None):
    return nightfix("build", "--json", *options, cwd=project.root, status=status, env=env)


def test_only_a_change_that_matters_causes_a_build(nightfix, tmp_path):
    pinned = Pinned.create(tmp_path)
    project = pinned.project

    def builds_after(change):
        change()
        return build(nightfix, project).json["builds"]

    assert builds_after(lambda: None) == 1
    assert builds_after(lambda: None) == 0
    assert builds_after(lambda: project.write({"test_calc.py": "", "notes.txt": ""})) == 0
    assert builds_after(lambda: project.git("commit", "-qam", "The same bytes")) == 0
    assert builds_after(lambda: project.git("checkout", "-q", "HEAD^")) == 1
    assert builds_after(lambda: (project.commit("More", {"test_a.py": ""}), project.write({"test_a.py": "#"}))) == 0
    assert builds_after(lambda: project.write({"new.cpp": ""})) == 1
    project.git("update-index", "--assume-unchanged", "calc.py")
    assert builds_after(lambda: project.write({"calc.py": ""})) == 1
    assert builds_after(lambda: pinned.ops.write(GOOD_KERNEL)) == 1
    assert builds_after(lambda: (project.root / "build/kernel.py").unlink()) == 1
    assert build(nightfix, project, env={"CXXFLAGS": "-O1"}).json["builds"] == 1


def test_an_edit_that_keeps_its_size_and_its_old_time_is_built(nightfix, tmp_path):
    pinned = Pinned.create(tmp_path)
    assert verdict(nightfix, pinned.project) == "failed"
    kernel = pinned.ops.root / "kernel.py"
    before = kernel.stat()
    pinned.ops.write(GOOD_KERNEL)
    os.utime(kernel, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert verdict(nightfix, pinned.project) == "passed"


def test_a_built_file_that_someone_replaced_is_made_anew(nightfix, tmp_path):
    project = Pinned.create(tmp_path).project
    build(nightfix, project)
    project.write({"build/kernel.py": GOOD_KERNEL["kernel.py"]})
    assert verdict(nightfix, project) == "failed"


def test_a_failed_build_leaves_nothing_fresh(nightfix, tmp_path):
    pinned = Pinned.create(tmp_path)
    build(nightfix, pinned.project)
    pinned.ops.write({"kernel.py": "def ("})
    assert "SyntaxError" in nightfix("test", DOUBLE, cwd=pinned.project.root, status=2).err
    pinned.ops.git("checkout", ".")
    assert build(nightfix, pinned.project).json["builds"] == 1


def test_a_commit_in_the_nested_repository_is_built_and_the_pin_restored(nightfix, tmp_path):
    pinned = Pinned.create(tmp_path)
    build(nightfix, pinned.project)
    pinned.ops.git("checkout", "-qb", "mine")
    pinned.ops.commit("Mend", GOOD_KERNEL)
    assert verdict(nightfix, pinned.project) == "passed"
    assert (pinned.ops.branch, pinned.project.changes) == ("mine", "?? ops/")


def test_the_nested_commit_in_the_report_is_the_one_reproduced(nightfix, tmp_path):
    pinned = Pinned.create(tmp_path)
    newer = pinned.ops_origin.commit("Mend", GOOD_KERNEL)
    more = f"torch-xpu-ops commit: {newer}\n"
    report = write_report(pinned.project, WRONG_KERNEL, commit=pinned.origin.head, more=more)
    assert nightfix("run", report, "--json", cwd=pinned.project.root).outcomes == {"test_double": "not-reproduced"}
    assert (pinned.ops.head, pinned.project.changes) == (newer, "?? ops/")


def test_submodules_follow_the_checkout(nightfix, project, tmp_path):
    library = Project.create(tmp_path / "library")
    old = library.head
    library.commit("Newer")
    script_setting(project, "build", "")
    project.git("submodule", "add", "-q", library.root, "library")
    project.commit("Add the library")
    inner = Project(project.root / "library")
    inner.git("checkout", "-q", old)
    build(nightfix, project)
    assert inner.head == library.head
    inner.write({"nightfix.toml": "edited"})
    assert build(nightfix, project).json["builds"] == 1


MISSING = "ninja: error: 'a.h', needed by 'a.o', missing and no known rule to make it"


@pytest.mark.parametrize(
    ("message", "options", "cleans"),
    [(MISSING, [], True), (MISSING, ["--no-clean"], False), ("a.cpp:1:2: error: no\\nld: file truncated", [], False)],
    ids=["stale state", "forbidden", "source error"],
)
def test_a_failed_build_is_cleaned_only_for_its_own_old_state(nightfix, project, tmp_path, message, options, cleans):
    marker = tmp_path / "cleaned"
    script_setting(project, "build", f'import os, sys\nos.path.exists({str(marker)!r}) or sys.exit("{message}")')
    project.configure(f"clean_command = {json.dumps(['touch', str(marker)])}\n")
    result = build(nightfix, project, *options, status=0 if cleans else 2)
    assert marker.exists() == cleans == ("Cleaning first" in result.err)


FAKE_TORCH = """
    import os, types
    xpu = types.SimpleNamespace(_is_compiled=lambda: os.environ.get("USE_XPU") == "1", is_available=lambda: False)
"""


@pytest.fixture
def pytorch(project, tmp_path):
    """The layout of a PyTorch checkout, with a torch that has no device."""
    project.commit("Lay out", {"third_party/xpu.txt": "", "torch/__init__.py": FAKE_TORCH})
    compiler = tmp_path / "one api/compiler/latest/env"
    compiler.mkdir(parents=True)
    (compiler / "vars.sh").write_text('[ $# = 0 ] || exit 1\nexport SEEN=$UNSET"yes"\nreturn 3\n')
    return project


def checks(nightfix, project):
    result = nightfix("doctor", "--json", cwd=project.root, env={"PYTHONPATH": str(project.root)}, status=2)
    return {check["name"]: check for check in result.json["checks"]}


def test_init_writes_the_env_file_once_and_names_what_is_missing(nightfix, pytorch, tmp_path):
    assert "--oneapi" in nightfix("init", "--oneapi", tmp_path, cwd=pytorch.root, status=2).err
    nightfix("init", cwd=pytorch.root, env={"ONEAPI_ROOT": str(tmp_path / "one api")}, status=0)
    text = pytorch.read("build_pytorch.env")
    assert "USE_XPU=1" in text
    assert "TORCH_XPU_ARCH_LIST" not in text
    assert nightfix("init", "--arch", "pvc", "--json", cwd=pytorch.root, status=0).json["written"] == []
    assert (pytorch.read("build_pytorch.env"), pytorch.changes) == (text, "")


def test_init_remembers_the_settings_that_it_is_given(nightfix, project, tmp_path):
    project.commit("No settings", {"nightfix.toml": None})
    (tmp_path / "mine.toml").write_text('trunk = "mine"\n')
    nightfix("init", "--config", tmp_path / "mine.toml", cwd=project.root, status=0)
    assert 'trunk = "mine"' in nightfix("config", cwd=project.root).out


def test_doctor_tells_a_build_without_xpu_from_a_missing_device(nightfix, pytorch, tmp_path):
    pytorch.write({".env": ""})
    assert "built without XPU" in checks(nightfix, pytorch)["device"]["detail"]
    saved_on_windows = f"\ufeffsource '{tmp_path}/one api/compiler/latest/env/vars.sh'\r\nUSE_XPU=1\r\n"
    (pytorch.root / ".env").write_bytes(saved_on_windows.encode())
    found = checks(nightfix, pytorch)
    assert "finds no device" in found["device"]["detail"]
    assert found["torch"]["status"] == "ok"
    assert all(check["remedy"] for check in found.values() if check["status"] != "ok")


def test_a_clean_spares_all_that_is_not_build_output(nightfix, pytorch):
    ignored = "build/\n/env\nagent_space/\n*.bin\ntorch/lib/\n# BEGIN NOT-CLEAN-FILES\n.env\n"
    pytorch.commit("Track", {"torch/lib/tracked.cpp": "", "setup.py": "import shutil; shutil.rmtree('env')"})
    pytorch.commit("Ignore", {".gitignore": ignored})
    pytorch.configure(f"[build]\ncommand = {json.dumps([sys.executable, '-c', ''])}\n")
    mine = {"env/pyvenv.cfg": "", "agent_space/notes.md": "", "weights.bin": "", "build/venv/pyvenv.cfg": ""}
    pytorch.write({**mine, "build/old.o": "", "torch/lib/libold.so": ""})
    result = build(nightfix, pytorch, status=2, env={"PYTHONPATH": str(pytorch.root)})
    assert "unknown origin" in result.err
    assert all((pytorch.root / name).exists() for name in [*mine, "torch/lib/tracked.cpp"])
    assert not any((pytorch.root / name).exists() for name in ["build/old.o", "torch/lib/libold.so"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[test]\ntimout = 3", "Did you mean `test.timeout`?"),
        ('[lint]\ncommand = "ruff check"', "nightfix.toml:2: `lint.command` must be a list"),
        ('profile = "xpu"', "pytorch-xpu"),
        ("trunk = main", "nightfix.toml:1"),
    ],
)
def test_bad_settings_name_the_line_and_the_remedy(nightfix, project, text, words):
    project.write({"nightfix.toml": text})
    assert words in nightfix("config", cwd=project.root, status=2).err


def test_a_source_that_changes_while_tests_run_voids_their_results(nightfix, project):
    project.commit("Add", {"a.py": "A = 1\n", "test_a.py": "def test_a():\n    open('a.py', 'w').write('A = 2\\n')\n"})
    assert "a.py changed while tests ran" in nightfix("test", "test_a.py::test_a", cwd=project.root, status=2).err
