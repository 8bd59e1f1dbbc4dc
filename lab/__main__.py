"""python -m lab make DIR [SCENARIO...] | demo NIGHTFIX"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from lab.checkout import make
from lab.scenarios import DEMO, names
from lab.system import LabError, git


def demo(nightfix: Path) -> int:
    lab = make(Path(tempfile.mkdtemp(prefix="nightfix-demo-")), DEMO)
    print(f"A PyTorch checkout is in {lab.repo}.\nLast night {len(lab.expected)} of its tests failed.")
    print(f"\n$ nightfix run {lab.report}", flush=True)
    status = subprocess.run([nightfix.resolve(), "run", lab.report], cwd=lab.repo, check=False).returncode
    print(f"\n$ git log --oneline origin/main..\n{git(lab.repo, 'log', '--oneline', 'origin/main..')}")
    # Some of the night's failures are beyond any rule, so "failures remain" is the right end.
    return 0 if status == 1 else status or 1


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m lab", description="A PyTorch XPU checkout without an Intel GPU.")
    verbs = parser.add_subparsers(dest="verb", required=True)
    making = verbs.add_parser("make", help="make a lab and its report")
    making.add_argument("folder", type=Path)
    making.add_argument("scenarios", nargs="*", help=f"default: the demo's. Any of: {', '.join(names())}")
    making.add_argument("--sycl", type=Path, metavar="ENV", help="build the kernels with ENV/bin/icpx")
    verbs.add_parser("demo", help="run nightfix on the demo night").add_argument("nightfix", type=Path)
    arguments = parser.parse_args()
    try:
        if arguments.verb == "demo":
            return demo(arguments.nightfix)
        lab = make(arguments.folder, arguments.scenarios or DEMO, sycl=arguments.sycl)
        print(f"checkout: {lab.repo}\nreport:   {lab.report}")
    except LabError as error:
        print(f"lab: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
