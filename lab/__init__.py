"""A PyTorch XPU checkout that needs no Intel GPU. See docs/lab.md."""

from lab.checkout import Lab, make
from lab.scenario import Append, Commit, OpsCommit, Remove, Replace, Scenario, Write
from lab.scenarios import DEMO

__all__ = ["DEMO", "Append", "Commit", "Lab", "OpsCommit", "Remove", "Replace", "Scenario", "Write", "make"]
