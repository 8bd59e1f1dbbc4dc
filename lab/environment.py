"""What surrounds a lab's checkout: its virtual environment and the stand-in for oneAPI."""

import importlib.util
import os
import shutil
import site
import sys
import sysconfig
import venv
from pathlib import Path
from shlex import quote

from lab.base import Base
from lab.system import CACHE, PACKAGE, LabError, write


def make_venv(folder: Path, checkout: Path, base: Base) -> None:
    """An environment of its own, so that pip changes no other, which sees the running Python's packages."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    # These are read in the order of their names, so the checkout's torch hides the installed one.
    write(packages / "__editable__.torch.pth", f"{checkout}\n")
    write(packages / "host.pth", "".join(f"{path}\n" for path in site.getsitepackages()))
    (folder / "prebuilt-torch").symlink_to(base.package)

    for tool in (PACKAGE / "venv_tools").glob("*.py"):
        if importlib.util.find_spec(tool.stem) is None:
            shutil.copy(tool, packages)
    for module in ("pip", "pytest", "spin", "lintrunner"):
        launcher = f'#!/bin/sh\nexec {quote(str(folder / "bin/python"))} -m {module} "$@"\n'
        write(folder / "bin" / module, launcher, executable=True)
    for program in ("ruff", "clang-format", "ninja"):
        found = shutil.which(program, path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
        if found is None:
            raise LabError(f"The lab needs {program}. Install it, or run the lab through ./dev.")
        (folder / "bin" / program).symlink_to(found)


def write_env_file(checkout: Path, oneapi: Path, environment: Path, base: Base, sycl: Path | None) -> None:
    variables = {
        "ONEAPI_ROOT": oneapi,
        "CMPLR_ROOT": base.runtime,
        "VIRTUAL_ENV": environment,
        "CPLUS_INCLUDE_PATH": f"{base.headers}:{base.headers}/torch/csrc/api/include",
        "XPU_CXX": sycl / "bin/icpx" if sycl else "g++",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
    if sycl:
        variables["OCL_ICD_FILENAMES"] = sycl / "lib/libintelocl.so"
    if shutil.which("ccache"):
        variables |= {"CMAKE_CXX_COMPILER_LAUNCHER": "ccache", "CCACHE_DIR": CACHE / "ccache"}
    script = oneapi / "compiler/latest/env/vars.sh"
    exports = "".join(f"export {name}={quote(str(value))}\n" for name, value in variables.items())
    write(script, exports + 'export PATH="$VIRTUAL_ENV/bin:$PATH"\n')
    write(checkout / ".env", f"export USE_XPU=1\nexport USE_CUDA=0\nsource {quote(str(script))}\n")
