"""Deletes by glob, without asking git what is tracked, as PyTorch's clean does."""

import shutil
from pathlib import Path


def clean():
    patterns = Path(".gitignore").read_text().partition("# BEGIN NOT-CLEAN-FILES")[0]
    for pattern in patterns.splitlines():
        if not pattern or pattern.startswith("#"):
            continue
        for path in Path().glob(pattern.strip("/")):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()


if __name__ == "__main__":
    clean()
