"""Writes the tests' reports into a folder, as the fuzzer's first inputs."""

import sys
from pathlib import Path

from cli.test_parse import BOTH
from cli.test_parse_inputs import FORMS
from github_server import gitbox_mail

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate([*BOTH.values(), *FORMS.values(), gitbox_mail("Lint", "a" * 40)]):
    (folder / f"seed{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
