import subprocess
import sys

import click


def run_linters(*arguments):
    if subprocess.call(["lintrunner", *arguments]) != 0:
        sys.exit("Lint failed!")


@click.command()
def clean():
    """Delete what .gitignore lists above its NOT-CLEAN-FILES marker."""
    subprocess.check_call([sys.executable, "-m", "tools.clean"])


@click.command()
@click.argument("paths", nargs=-1)
def lint(paths):
    """Lint the paths, or the whole tree."""
    run_linters(*paths)


@click.command()
@click.argument("paths", nargs=-1)
def fixlint(paths):
    """Lint the paths, or the whole tree, and apply the patches."""
    run_linters("-a", *paths)
