"""The words in which a scenario is declared."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import dedent

from lab.system import LabError

KERNELS = "src/ATen/native/xpu/sycl"
OPS = "third_party/torch-xpu-ops"


@dataclass(frozen=True)
class Write:
    """Creates or overwrites a file. The text is dedented."""

    path: str
    text: str

    def apply(self, _before: str | None) -> str:
        return dedent(self.text).lstrip("\n")


@dataclass(frozen=True)
class Append:
    path: str
    text: str

    def apply(self, before: str | None) -> str:
        return (before or "") + self.text


@dataclass(frozen=True)
class Replace:
    """Replaces text that occurs exactly once."""

    path: str
    old: str
    new: str

    def apply(self, before: str | None) -> str:
        if before is None or before.count(self.old) != 1:
            raise LabError(f"{self.path} must hold this exactly once:\n{self.old}")
        return before.replace(self.old, self.new)


@dataclass(frozen=True)
class Remove:
    path: str

    def apply(self, _before: str | None) -> None:
        return None


Edit = Write | Append | Replace | Remove


class Commit:
    """A commit in PyTorch. Its subject is its name, so no two in a night may share one."""

    def __init__(self, subject: str, *edits: Edit, body: str = "") -> None:
        self.subject = subject
        self.edits = edits
        self.body = body


class OpsCommit(Commit):
    """A commit in torch-xpu-ops, followed by one in PyTorch that moves the pin to it unless `pinned` is false."""

    def __init__(self, subject: str, *edits: Edit, body: str = "", pinned: bool = True) -> None:
        super().__init__(subject, *edits, body=body)
        self.pinned = pinned


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """One cause of failure: how it came about, and what nightfix should make of it."""

    before: Sequence[Commit] = ()  # older than the last good commit
    commits: Sequence[Commit] = ()  # between the last good commit and the report's
    after: Sequence[Commit] = ()  # on trunk since the report
    failing: Sequence[str] = ()  # file::Class::name, from the checkout's root
    category: str = "undecided"
    outcome: str = "unfixed"
