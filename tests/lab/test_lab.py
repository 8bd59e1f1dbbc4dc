"""The lab is a fair stand-in: what the other tests rely on really holds in it."""

import pytest

from lab import Commit, Replace, Scenario
from lab.system import LabError

FORK_AFTER_COUNTING = """
import os, torch
assert torch.xpu._is_compiled() and torch.xpu.is_available()
if os.fork() == 0:
    torch.ones(2, device="xpu")
    os._exit(0)
os.wait()
print(torch.__file__, torch.ones(2, device="xpu") * 2)
"""


def test_the_checkout_has_a_device_that_a_fork_cannot_use(make_lab):
    lab = make_lab()
    output = lab.check(f"python -c '{FORK_AFTER_COUNTING}'")
    assert f"{lab.repo}/torch/__init__.py tensor([2., 2.], device='xpu:0')" in output
    assert "Cannot re-initialize XPU in forked subprocess" in output


def test_the_same_scenarios_give_the_same_long_history(make_lab):
    first, second = (make_lab("wrong_kernel", built=False) for _ in range(2))
    assert first.history == second.history
    assert int(first.check(f"git rev-list --count {first.history.reported}")) >= 60
    assert first.check("git status --short") == "?? third_party/torch-xpu-ops/"


def test_an_edit_that_does_not_apply_is_refused(make_lab):
    scenario = Scenario(commits=[Commit("Edit a test", Replace("test/test_nn.py", "no such text", ""))])
    with pytest.raises(LabError, match="test/test_nn.py must hold this exactly once"):
        make_lab(scenario)
