import os
import shutil
from pathlib import Path

import pytest

import lab


@pytest.fixture(scope="session")
def make_lab(tmp_path_factory):
    """make_lab("stale_xfail", Scenario(...), ...) gives a fresh lab, built at the tip of main."""
    sycl = os.environ.get("NIGHTFIX_SYCL")
    folders = []

    def make(*scenarios, built=True):
        folders.append(tmp_path_factory.mktemp("lab"))
        return lab.make(folders[-1], scenarios, built=built, sycl=Path(sycl) if sycl else None)

    yield make
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
