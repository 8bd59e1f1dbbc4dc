import os
from pathlib import Path

import pytest

import lab


@pytest.fixture(scope="session")
def make_lab(tmp_path_factory):
    """make_lab("stale_xfail", Scenario(...), ...) gives a fresh lab, built at the tip of main."""
    sycl = os.environ.get("NIGHTFIX_SYCL")

    def make(*scenarios, built=True):
        return lab.make(tmp_path_factory.mktemp("lab"), scenarios, built=built, sycl=Path(sycl) if sycl else None)

    return make
