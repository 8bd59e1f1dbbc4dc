"""Stands in for lintrunner: ruff and clang-format over the given paths, or over every tracked file."""

import argparse
import subprocess
import sys


def main() -> int:
    parser = argparse.ArgumentParser(prog="lintrunner")
    parser.add_argument("-a", "--apply-patches", action="store_true")
    parser.add_argument("paths", nargs="*")
    arguments = parser.parse_args()
    fix = arguments.apply_patches
    paths = arguments.paths or subprocess.check_output(["git", "ls-files"], text=True).splitlines()
    python = [path for path in paths if path.endswith(".py")]
    native = [path for path in paths if path.endswith((".cpp", ".h", ".cu")) and not path.startswith("torch/")]
    linters = [
        (["ruff", "check", "--quiet", "--no-cache", *(["--fix"] if fix else [])], python),
        (["ruff", "format", "--quiet", "--no-cache", *([] if fix else ["--diff"])], python),
        (["clang-format", *(["-i"] if fix else ["--dry-run", "--Werror"])], native),
    ]
    statuses = [subprocess.call([*command, *files]) for command, files in linters if files]
    if any(statuses):
        return 1
    print("ok No lint issues.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
