"""Each way to install gives a nightfix that needs nothing of the source tree."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
INSTALL = {
    "tarball": './dev bundle && tar -xf dist/nightfix-*.tar.gz -C "$0" --strip-components=1',
    "deb": './dev deb && dpkg-deb --fsys-tarfile dist/nightfix_*.deb | tar -x -C "$0" --strip-components=2',
    "cmake": 'cmake --install build --prefix "$0"',
}


@pytest.mark.slow
@pytest.mark.xdist_group("packages")
@pytest.mark.parametrize("way", INSTALL)
def test_an_installed_nightfix_fixes_a_night(make_lab, tmp_path, way):
    (tmp_path / "first").mkdir()
    subprocess.run(["bash", "-c", INSTALL[way], tmp_path / "first"], cwd=ROOT, check=True)
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    (tmp_path / "link").symlink_to(prefix / "bin/nightfix")
    lab = make_lab("stale_xfail")

    done = subprocess.run([tmp_path / "link", "run", lab.report, "--json"], cwd=lab.repo, stdout=subprocess.PIPE)

    assert {failure["outcome"] for failure in json.loads(done.stdout)["failures"]} == {"fixed"}
    for file in ["man/man1/nightfix.1", "zsh/vendor-completions/_nightfix", "nightfix/skill/SKILL.md"]:
        assert os.path.getsize(prefix / "share" / file) > 0
