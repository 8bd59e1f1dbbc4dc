"""The demo's whole night through a real one-node Slurm, also with jobs cancelled midway, against a local one."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import lab
from bench.night import BINARY
from lab.slurm import SlurmCluster, can_start, wait_for

# What nightfix says before the job that is to be cancelled: a build, the reproduction, a gate and a search's build.
CANCEL_AFTER = ("Building", "Reproducing", "Running 4 files whole", "Searching")


def results(night: lab.Lab, run: Any) -> dict[str, Any]:
    """What must not depend on the executor. The labs share their history, and new commits go by their diffs."""
    return {
        each["test"]: (
            each["category"],
            each["outcome"],
            each["culprit"],
            each["commit"] and night.check(f"git show --format= {each['commit']}"),
        )
        for each in run["failures"]
    }


def run_night(folder: Path, slurm: SlurmCluster, executor: str, cancel_after: tuple[str, ...] = ()) -> dict[str, Any]:
    night = lab.make(folder, lab.DEMO)
    log = folder / "progress"
    start = time.perf_counter()
    with log.open("w") as progress:
        process = subprocess.Popen(
            [BINARY, "run", night.report, "--json", "--executor", executor],
            cwd=night.repo,
            env={**os.environ, **slurm.env},
            stdout=subprocess.PIPE,
            stderr=progress,
        )
        for words in cancel_after:
            wait_for(lambda: words in log.read_text(), 600)  # noqa: B023
            slurm("scancel", wait_for(lambda: slurm("squeue", "--noheader", "--states=running", "--format=%i"))[0])
        out = process.communicate()[0]
    if process.returncode > 1:
        sys.exit(log.read_text())
    lost = log.read_text().count("submitting it again")
    print(f"{executor}: {time.perf_counter() - start:.1f} s; {lost} jobs lost and submitted again", flush=True)
    if cancel_after and not lost:
        sys.exit("each job ended before it could be cancelled")
    return results(night, json.loads(out))


def main() -> None:
    if not can_start():
        print("slurm: left out, as it needs root and network namespaces")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        slurm = SlurmCluster(folder)
        try:
            local = run_night(folder / "local", slurm, "local")
            remote = run_night(folder / "remote", slurm, "slurm")
            cancelled = run_night(folder / "cancelled", slurm, "slurm", CANCEL_AFTER)
        finally:
            slurm.stop()
    if not local == remote == cancelled:
        sys.exit(f"the results differ:\n{local}\n{remote}\n{cancelled}")
    print(f"the {len(local)} failures have the same categories, outcomes, culprits and committed diffs in all three")


if __name__ == "__main__":
    main()
