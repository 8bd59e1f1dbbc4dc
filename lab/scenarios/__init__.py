"""One scenario a file, as its `SCENARIO`."""

import importlib
import pkgutil

from lab.scenario import Scenario
from lab.system import LabError

DEMO = (
    "stale_xfail",
    "cuda_tolerance",
    "hard_coded_cuda",
    "wrong_kernel",
    "needs_cuda",
    "small_mismatch",
    "spurious_nan",
)


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def load(name: str) -> Scenario:
    if name not in names():
        raise LabError(f"There is no scenario '{name}'. Choose from: {', '.join(names())}.")
    scenario: Scenario = importlib.import_module(f"{__name__}.{name}").SCENARIO
    return scenario
