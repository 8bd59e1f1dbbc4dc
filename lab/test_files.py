"""Pieces that several scenarios share."""

from textwrap import dedent, indent

from lab.scenario import Write

FRAME = """\
# Owner(s): ["module: tests"]

{standard}import torch
from torch.testing._internal.common_device_type import (
{device_names})
from torch.testing._internal.common_utils import run_tests, TestCase
{top}

class {name}(TestCase):
{body}


instantiate_device_type_tests({name}, globals(), {options})

if __name__ == "__main__":
    run_tests()
"""


def device_test_file(
    path: str, name: str, body: str, *, uses: str = "", top: str = "", options: str = "allow_xpu=True"
) -> Write:
    """A file with one device-generic class. `uses` lists what it needs from common_device_type."""
    names = sorted([*uses.split(), "instantiate_device_type_tests"], key=str.lower)
    return Write(
        path,
        FRAME.format(
            standard="import unittest\n\n" if "unittest." in body + top else "",
            device_names="".join(f"    {name},\n" for name in names),
            top=dedent(top),
            name=name,
            body=indent(dedent(body).strip("\n"), "    "),
            options=options,
        ),
    )
