"""Checks out the pin, compiles the XPU kernels and installs the headers. The rest of PyTorch comes prebuilt."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

PREBUILT = Path(sys.prefix, "prebuilt-torch")
OPS = Path("third_party/torch-xpu-ops")
KERNELS = Path("torch/lib/libtorch_xpu.so")
# `import torch` loads this library first, which is when the device must register.
GLOBAL_DEPS = Path("torch/lib/libtorch_global_deps.so")


def run(*command, failure):
    if subprocess.call(command) != 0:
        sys.exit(failure)


def check_out_pin():
    if not (OPS / ".git").exists():
        origin = subprocess.check_output(["git", "remote", "get-url", "origin"])
        url = Path(origin.decode().strip()).with_name("torch-xpu-ops.git")
        run("git", "clone", "-q", url, OPS, failure="CMake Error: Fail to clone")
    pin = Path("third_party/xpu.txt").read_text().strip()
    run("git", "-C", OPS, "fetch", "-q", failure="CMake Error: Fail to fetch")
    failure = f"CMake Error: Fail to checkout torch-xpu-ops to {pin}"
    run("git", "-C", OPS, "checkout", "-q", pin, failure=failure)
    print(f"-- torch-xpu-ops is at {pin}", flush=True)


def link_prebuilt(use_xpu):
    Path("torch/lib").mkdir(exist_ok=True)
    if GLOBAL_DEPS.is_symlink() == use_xpu:
        GLOBAL_DEPS.unlink(missing_ok=True)
        KERNELS.unlink(missing_ok=True)
    for pattern in ("_C*.so", "bin", "share", "lib/*"):
        for source in PREBUILT.glob(pattern):
            target = "torch" / source.relative_to(PREBUILT)
            if not os.path.lexists(target) and not (use_xpu and target == GLOBAL_DEPS):
                target.symlink_to(source.resolve())


def write_version(use_xpu):
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    xpu = "20250302" if use_xpu else None
    text = (PREBUILT / "version.py").read_text()
    Path("torch/version.py").write_text(
        f"{text}git_version = {head!r}\nxpu = {xpu!r}\n"
    )


def header_steps():
    yield "rule install\n  command = cp $in $out\n  description = Installing $out"
    for root, folder in ((".", "torch/csrc"), ("aten/src", "."), (OPS / "src", ".")):
        for header in sorted(Path(root, folder).rglob("*.h")):
            yield f"build torch/include/{header.relative_to(root)}: install {header}"


def kernel_steps():
    runtime = shlex.quote(os.environ["CMPLR_ROOT"])
    compiler = Path(os.environ["XPU_CXX"])
    launcher = os.environ.get("CMAKE_CXX_COMPILER_LAUNCHER", "")
    cxx = shlex.quote(str(compiler))
    libraries = f"-L{runtime}/lib -Wl,-rpath,{runtime}/lib -lxpu_runtime"
    if compiler.name == "icpx":
        cxx += " -fsycl -fp-model=precise"
        libraries += f" -Wl,-rpath,{shlex.quote(str(compiler.parents[1]))}/lib"
    # PyTorch's own C++ library may be newer than the system's, and has to be found first.
    prebuilt = (PREBUILT / "lib/libtorch_cpu.so").resolve().parent
    search = shlex.quote(f"$$ORIGIN:{prebuilt}")
    flags = f"-std=c++20 -fPIC -I{OPS}/src -Iaten/src -I{runtime}/include"
    yield f"""
rule compile
  command = {launcher} {cxx} {flags} -MD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
  description = Building CXX object $out
rule link
  command = {cxx} -shared $in -o $out {libraries}
  description = Linking CXX shared library $out
rule depend
  command = g++ -shared -Wl,--no-as-needed,--disable-new-dtags,-rpath,{search} -Ltorch/lib -ltorch_xpu -o $out
  description = Linking CXX shared library $out"""
    sources = sorted((OPS / "src").rglob("*.cpp"))
    objects = [f"build/{source.relative_to(OPS)}.o" for source in sources]
    for source, target in zip(sources, objects):
        yield f"build {target}: compile {source}"
    yield f"build {KERNELS}: link {' '.join(objects)}"
    yield f"build {GLOBAL_DEPS}: depend || {KERNELS}"


def build():
    use_xpu = os.environ.get("USE_XPU") != "0" and "CMPLR_ROOT" in os.environ
    print(f"--   USE_XPU : {'ON' if use_xpu else 'OFF'}", flush=True)
    if use_xpu:
        check_out_pin()
    link_prebuilt(use_xpu)
    write_version(use_xpu)
    steps = ["builddir = build", *header_steps(), *(kernel_steps() if use_xpu else [])]
    Path("build").mkdir(exist_ok=True)
    Path("build/build.ninja").write_text("\n".join(steps) + "\n")
    jobs = os.environ.get("MAX_JOBS", str(os.cpu_count()))
    run("ninja", "-f", "build/build.ninja", "-j", jobs, failure=1)


if __name__ == "__main__":
    build()
