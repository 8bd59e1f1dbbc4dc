"""What every lab shares, made once from the PyTorch of the running Python: its sources and the device."""

import compileall
import importlib.util
import shutil
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lab.system import ADDRESS, AUTHOR, PACKAGE, LabError, cached, git, output_of

BUILT_PARTS = ("lib", "bin", "include", "share", "version.py")
WRAPPER_HEADERS = "torch/csrc/inductor/cpp_wrapper"
FIRST_COMMIT_TIME = 1_780_000_000


@dataclass(frozen=True)
class Base:
    package: Path  # the installed torch/
    headers: Path  # holds ATen/ and c10/
    tree: Path  # the files of the first commit, with their bytecode
    repository: Path  # bare, with that commit alone
    runtime: Path  # include/ and lib/ of the device


@cache
def shared_base() -> Base:
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        raise LabError(f"{sys.executable} has no PyTorch. Run the lab through ./dev, or with a Python that has it.")
    package = Path(spec.origin).resolve().parent
    # conda keeps the headers in the environment's include/, and a wheel in the package's.
    headers = package / "include" if (package / "include/ATen").is_dir() else Path(sys.prefix, "include")
    installation = [str(package), sys.version, (package / "version.py").read_text(), Path(__file__).read_text()]
    device_sources = [path.read_text() for path in sorted((PACKAGE / "device").iterdir())]

    sources = cached("sources", installation, lambda folder: _import_sources(package, headers, folder))
    runtime = cached("runtime", installation + device_sources, lambda folder: _build_device(package, headers, folder))
    return Base(package, headers, sources / "tree", sources / "pytorch.git", runtime)


def _import_sources(package: Path, headers: Path, folder: Path) -> None:
    def built(directory: str, names: list[str]) -> list[str]:
        return [name for name in names if name.endswith(".so") or (Path(directory) == package and name in BUILT_PARTS)]

    tree = folder / "tree"
    shutil.copytree(package, tree / "torch", ignore=built)
    shutil.copytree(headers / WRAPPER_HEADERS, tree / WRAPPER_HEADERS, dirs_exist_ok=True)
    # conda's build looks for headers in its environment. Upstream's looks in the checkout, and so must the lab's.
    extension = tree / "torch/utils/cpp_extension.py"
    extension.write_text(extension.read_text().replace('[sysconfig.get_config_var("prefix")]', "[_TORCH_PATH]"))
    compileall.compile_dir(tree, quiet=2, workers=0)

    repository = folder / "pytorch.git"
    git(folder, "init", "--quiet", "--bare", "--template=", "--initial-branch=main", repository)
    message = "Import the sources of PyTorch\n"
    header = f"commit refs/heads/main\ncommitter {AUTHOR} <{ADDRESS}> {FIRST_COMMIT_TIME} +0000\n"
    stream = [f"{header}data {len(message)}\n{message}".encode()]
    for path in sorted(tree.rglob("*")):
        if path.is_file() and path.parent.name != "__pycache__":
            path.chmod(0o644)
            stream += [f"M 100644 inline {path.relative_to(tree)}\ndata {path.stat().st_size}\n".encode()]
            stream += [path.read_bytes()]
    git(repository, "fast-import", "--quiet", "--depth=0", stdin=b"".join(stream))


def _build_device(package: Path, headers: Path, folder: Path) -> None:
    print("Compiling the lab's device, once", file=sys.stderr)
    libraries = (package / "lib/libtorch_cpu.so").resolve().parent
    (folder / "lib").mkdir()
    (folder / "include").mkdir()
    shutil.copy(PACKAGE / "device/xpu_runtime.h", folder / "include")
    compiler = ["g++", "-std=c++20", "-fPIC", "-shared", "-DAT_PER_OPERATOR_HEADERS", f"-isystem{headers}"]
    linking = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lc10", "-ltorch_cpu"]
    output_of(*compiler, PACKAGE / "device/device.cpp", "-o", "lib/libxpu_runtime.so", *linking, cwd=folder)
