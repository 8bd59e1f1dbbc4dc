"""In place of inherited_xfail: another dtype still fails, and the wrapper's list can only exempt them all."""

from dataclasses import replace

from lab.scenario import Commit, Replace
from lab.scenarios import inherited_xfail

TESTS = "test/test_sign.py"

SCENARIO = replace(
    inherited_xfail.SCENARIO,
    commits=[
        Commit(
            "Test the sign of zero in float64",
            Replace(TESTS, ", allowed_dtypes=(torch.float32,)", ""),
            Replace(TESTS, ".item(), 0)", ".item(), int(dtype == torch.float64))"),
        )
    ],
    outcome="unfixed",
)
