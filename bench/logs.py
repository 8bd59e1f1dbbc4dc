"""How `parse` compares with `wc -l` on long logs, and how it scales. NIGHTFIX_BENCH_LARGE=1 adds a 3 GB log."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

BINARY = Path(os.environ.get("NIGHTFIX_BINARY", Path(__file__).parents[1] / "build/nightfix"))
MB = 1_000_000
STAMP = "2026-03-04T01:02:03.4567890Z "
OPERATORS = ["add", "errors_nn_functional_conv2d", "linalg_cholesky_failure", "softmax", "index_put", "fft_rfft2"]


def test_name(number: int) -> str:
    return f"test_comprehensive_{OPERATORS[number % len(OPERATORS)]}_{number}_xpu_float32"


def test_id(number: int) -> str:
    return f"inductor/test_opinfo_{number % 40}.py::TestOpInfoXPU::{test_name(number)}"


def failure(number: int) -> str:
    frames = '  File "/opt/venv/lib/torch/testing/_internal/common_utils.py", line 3000, in wrapper\n    run()\n' * 12
    error = "AssertionError: Tensor-likes are not close!"
    return (
        f"____ TestOpInfoXPU.{test_name(number)} ____\nTraceback (most recent call last):\n{frames}{error}\n"
        f"==== short test summary info ====\nFAILED [0.1s] {test_id(number)} - {error}\n==== 1 failed in 1.0s ====\n"
    )


def ci_log(size: int) -> Iterator[str]:
    """Builds, warnings and verbose pytest sessions, with a failure every 10 MB."""
    lines = ["============ test session starts ============"]
    for number in range(5000):
        lines.append(
            f"{test_id(number)} {'SKIPPED [0.0s] (needs CUDA)' if number % 9 == 0 else 'PASSED [0.1s]'} [ 50%]"
        )
        if number % 5 == 0:
            lines.append(f"[{number}/9000] Building CXX object caffe2/CMakeFiles/torch_cpu.dir/Op{number}.cpp.o")
        if number % 100 == 0:
            lines.append(f"/opt/venv/lib/torch/_ops.py:{number}: UserWarning: this overload is deprecated")
    lines.append("============ 4444 passed, 556 skipped in 100.0s ============")
    session = "".join(STAMP + line + "\n" for line in lines)
    for number in range(size // len(session) + 1):
        yield session
        if number % 10 == 0:
            yield "".join(STAMP + line + "\n" for line in failure(10_000 + number).splitlines())


def junit(size: int) -> Iterator[str]:
    yield "<testsuite>"
    for number in range(size // 130):
        result = '<failure message="AssertionError: no">Traceback</failure>' if number % 10_000 == 0 else ""
        yield f'<testcase classname="test.test_ops.TestOpsXPU" name="{test_name(number)}" time="1">{result}</testcase>'
    yield "</testsuite>"


def failures(count: int) -> Iterator[str]:
    return (f"FAILED {test_id(number)} - RuntimeError: no kernel\n" for number in range(count))


def long_line(size: int) -> Iterator[str]:
    yield from ("0.1234, -0.5678, " * (MB // 17) for _ in range(size // MB))
    yield f"\nFAILED {test_id(0)}\n"


def measure(command: list[str], repeats: int) -> tuple[float, float]:
    """The least seconds, and the peak memory in MiB."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    # A child of this process would start out with Python's own peak.
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return min(times), int(done.stderr.split()[-1]) / 1024


def compare(title: str, parts: Iterable[str], repeats: int = 3) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report"
        with path.open("w") as file:
            file.writelines(parts)
        baseline, _ = measure(["wc", "-l", str(path)], repeats)
        seconds, memory = measure([str(BINARY), "parse", str(path), "--json", "--repo", folder], repeats)
    print(f"{title:<22} {seconds * 1000:8.0f} ms {seconds / baseline:7.1f} x wc -l {memory:6.0f} MiB", flush=True)


def main() -> None:
    compare("small report", ["Commit: a1b2c3d\n\n", failure(1)], repeats=20)
    for size in [30, 300, *([3000] if os.environ.get("NIGHTFIX_BENCH_LARGE") else [])]:
        compare(f"log, {size} MB", ci_log(size * MB))
    for size in (20, 200):
        compare(f"JUnit, {size} MB", junit(size * MB), repeats=1)
    for count in (5_000, 50_000):
        compare(f"{count} failures", failures(count), repeats=1)
    for size in (10, 100):
        compare(f"one line, {size} MB", long_line(size * MB))


if __name__ == "__main__":
    main()
