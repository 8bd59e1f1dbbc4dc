"""The email that a nightly job would send, from a real run of the tests."""

from email.utils import format_datetime
from shlex import quote
from typing import TYPE_CHECKING

from lab.history import REPORT_TIME
from lab.system import ADDRESS, LabError

if TYPE_CHECKING:
    from lab.checkout import Lab

CI_WORKSPACE = "/var/lib/jenkins/workspace"


def nightly_email(lab: "Lab") -> str:
    """`lab` is built at the report's commit."""
    lab.check("""python -c 'import torch; torch.ones(1, device="xpu")'""")
    files = dict.fromkeys(test.partition("::")[0] for test in lab.expected)
    logs = "\n".join(_failing_run(lab, file) for file in files)
    tests = "".join(f"  {test}\n" for test in lab.expected)
    result = f"{len(lab.expected)} failed" if tests else "all tests passed"
    return (
        f"From: XPU nightly <{ADDRESS}>\n"
        f"To: {ADDRESS}\n"
        f"Date: {format_datetime(REPORT_TIME)}\n"
        f"Subject: [XPU nightly] {REPORT_TIME:%Y-%m-%d}: {result}\n"
        "Content-Type: text/plain; charset=utf-8\n\n"
        f"PyTorch commit: {lab.history.reported}\n"
        f"Last good commit: {lab.history.last_good}\n\n"
    ) + (f"Failed tests:\n{tests}\n{logs}" if tests else "All tests passed.\n")


def _failing_run(lab: "Lab", file: str) -> str:
    run = lab.shell(f"COLUMNS=160 pytest -q -rfE --tb=short --disable-warnings {quote(file)}")
    # Only status 1 comes with a full list: a crash or an import error names no test.
    if run.returncode in (0, 1):
        failed = {line.split()[1] for line in run.stdout.splitlines() if line.startswith(("FAILED ", "ERROR "))}
        declared = {test for test in lab.expected if test.startswith(f"{file}::")}
        if not declared <= failed:
            raise LabError(f"A scenario lists {sorted(declared - failed)} as failing, but the run gave:\n{run.stdout}")
    return f"$ pytest {file}\n{run.stdout}".replace(str(lab.repo), CI_WORKSPACE)
