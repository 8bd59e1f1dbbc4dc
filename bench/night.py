"""The demo's whole night, culprits included: nightfix against a script of the manual procedure.

The script is handed nightfix's patches, so it spends nothing on diagnosis and tries no patch that fails. It builds
only where the procedure says so, and bisects one test for each cause that stays unfixed.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import lab
from lab.checkout import BUILD

BINARY = Path(os.environ.get("NIGHTFIX_BINARY", Path(__file__).parents[1] / "build/nightfix")).resolve()
MENDED = ("fixed", "skipped")


def nightfix(night: lab.Lab, *arguments: str | Path) -> Any:
    done = subprocess.run([BINARY, *arguments, "--json"], cwd=night.repo, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def alone(test: str) -> str:
    file, suite, name = test.split("::")
    return f"python {file} {suite}.{name}"


def regressions(night: lab.Lab) -> dict[str, str]:
    """One test of each cause that no patch mends, and the subject of its guilty commit."""
    return {each.failing[0]: each.commits[0].subject for each in night.scenarios if each.outcome not in MENDED}


def by_nightfix(night: lab.Lab) -> tuple[Any, int]:
    """The run's result, and the builds that it and the search took."""
    run = nightfix(night, "run", night.report)
    culprits = {failure["test"]: failure["culprit"] for failure in run["failures"]}
    builds = run["builds"]
    if unknown := [test for test in regressions(night) if not culprits[test]]:
        search = nightfix(night, "bisect", "--good", night.history.last_good, "--bad", night.history.reported, *unknown)
        culprits |= {found["test"]: found["commit"] for found in search["culprits"]}
        builds += search["builds"]
    for test, subject in regressions(night).items():
        if culprits[test] not in (night.history.commits[subject], night.history.pin_moves[subject]):
            sys.exit(f"nightfix blamed {culprits[test]} for {test}")
    if any(failure["outcome"] != night.expected[failure["test"]].outcome for failure in run["failures"]):
        sys.exit(f"the outcomes are not the expected ones: {run['failures']}")
    return run, builds


def by_script(night: lab.Lab, patches: dict[str, list[str]]) -> tuple[int, float]:
    """`patches` maps a file that holds one to its tests. Returns the builds, and the seconds spent bisecting."""
    night.check(f"git fetch -q && git checkout -qb fix {night.history.reported} && spin clean && {BUILD}")
    for test in night.expected:
        night.check(f"! {alone(test)}")

    builds, start = 2, time.perf_counter()
    for test, subject in regressions(night).items():
        night.check(f"git bisect start {night.history.reported} {night.history.last_good}")
        log = night.check(f"git bisect run sh -c '{BUILD} || exit 125; {alone(test)}' && git bisect reset")
        if f"{night.history.pin_moves[subject]} is the first bad commit" not in log:
            sys.exit(log)
        builds += log.count("Successfully built torch")
    night.build()
    bisecting = time.perf_counter() - start

    for patch, tests in patches.items():
        night.check(f"git apply {patch}")
        for test in tests:
            night.check(alone(test))
        night.shell(f"python {tests[0].partition('::')[0]}")
        night.check("spin fixlint $(git diff --name-only) && git commit -qam Fix")
    return builds, bisecting


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours, theirs = (lab.make(folder / side, lab.DEMO) for side in ("nightfix", "script"))
        print(f"{ours.report.name}: {len(ours.expected)} failing tests from {len(ours.scenarios)} causes", flush=True)
        start = time.perf_counter()
        run, our_builds = by_nightfix(ours)
        our_seconds = time.perf_counter() - start

        patches = {}
        for commit in ours.check(f"git rev-list --reverse {run['base']}..{run['branch']}").split():
            ours.check(f"git show {commit} > {folder / commit}")
            patches[str(folder / commit)] = [each["test"] for each in run["failures"] if each["commit"] == commit]
        start = time.perf_counter()
        builds, bisecting = by_script(theirs, patches)
        seconds = time.perf_counter() - start

    spent = run["seconds"]
    total = sum(spent.values())
    print(f"script:   {seconds:.1f} s, of which git bisect {bisecting:.1f} s; {builds} builds")
    print(f"nightfix: {our_seconds:.1f} s, of which `run` {total:.1f} s; {our_builds} builds")
    print(f"{seconds / our_seconds:.2f} times faster on {len(os.sched_getaffinity(0))} cores")
    print("the run's time: " + ", ".join(f"{activity} {each:.1f} s" for activity, each in spent.items()))
    own, git = spent["nightfix"] / total, spent["git"] / total
    print(f"overhead: {own:.1%} in nightfix itself, {own + git:.1%} with all its git commands")


if __name__ == "__main__":
    main()
