"""Turns scenarios into the histories of both repositories. The same scenarios always give the same hashes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from itertools import count, islice
from pathlib import Path

from lab.scenario import Append, Commit, OpsCommit, Scenario, Write
from lab.system import ADDRESS, AUTHOR, PACKAGE, LabError, git

REPORT_TIME = datetime(2026, 9, 15, 6, 0, tzinfo=timezone.utc)
FIRST_PULL_REQUEST = 190_000
TOPICS = ("autograd", "serialization", "profiler", "quantization", "export", "distributed", "onnx", "sparse", "amp")


@dataclass(frozen=True)
class History:
    last_good: str
    reported: str
    commits: dict[str, str]  # subject to hash, in whichever repository the commit is
    pin_moves: dict[str, str]  # subject of an OpsCommit to the PyTorch commit that brought it in


class _Branch:
    """Collects commits on main for one `git fast-import`."""

    def __init__(self, repository: Path, existing_tree: Path | None) -> None:
        self._repository = repository
        self._existing_tree = existing_tree
        self._files: dict[str, str | None] = {}
        self._subjects: list[str] = []
        self._stream = "reset refs/heads/main\nfrom refs/heads/main^0\n" if existing_tree else ""

    def add(self, commit: Commit, time: datetime) -> None:
        if commit.subject in self._subjects:
            raise LabError(f"Two commits have the subject '{commit.subject}'. Reword one.")
        self._subjects.append(commit.subject)
        mark = len(self._subjects)
        message = f"{commit.subject} (#{FIRST_PULL_REQUEST + mark})\n\n{commit.body}".strip() + "\n"
        self._stream += f"commit refs/heads/main\nmark :{mark}\n"
        self._stream += f"committer {AUTHOR} <{ADDRESS}> {int(time.timestamp())} +0000\n{_data(message)}"
        for edit in commit.edits:
            text = self._files[edit.path] = edit.apply(self._text_of(edit.path))
            self._stream += f"D {edit.path}\n" if text is None else f"M 100644 inline {edit.path}\n{_data(text)}"
        self._stream += f"\nget-mark :{mark}\n"

    def write(self) -> dict[str, str]:
        hashes = git(self._repository, "fast-import", "--quiet", stdin=self._stream.encode()).split()
        return dict(zip(self._subjects, hashes, strict=True))

    def _text_of(self, path: str) -> str | None:
        if path not in self._files and self._existing_tree and (self._existing_tree / path).exists():
            return (self._existing_tree / path).read_text()
        return self._files.get(path)


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def _files_of(tree: str) -> list[Write]:
    """A tree's `gitignore` gets its dot only here, or it would act on this project."""
    root = PACKAGE / "trees" / tree
    paths = [path for path in sorted(root.rglob("*")) if path.is_file() and "cache" not in str(path.relative_to(root))]
    return [Write(str(path.relative_to(root)).replace("gitignore", ".gitignore"), path.read_text()) for path in paths]


def _foundation() -> list[Commit]:
    start_device = "\n\nfrom ._host import install as _install_host_device\n\n_install_host_device()\n"
    return [
        Commit("Add the build and the tests", *_files_of("pytorch"), Append("torch/xpu/__init__.py", start_device)),
        OpsCommit("Add the elementwise kernels", *_files_of("torch-xpu-ops")),
    ]


def _unrelated_commits() -> Iterator[Commit]:
    """The commits that break nothing, of which every history mostly consists."""
    for number in count(1):
        topic = TOPICS[number % len(TOPICS)]
        if number % 16 == 0:
            yield OpsCommit(f"Extend the release notes, part {number}", Append("RELEASE.md", f"- Part {number}\n"))
        elif number % 4 == 0:
            limit = Append(f"torch/utils/_{topic}_limits.py", f"LIMIT_{number} = {number}\n")
            yield Commit(f"[{topic}] Name limit {number}", limit)
        else:
            note = Append(f"docs/source/notes/{topic}.md", f"- Note {number}\n")
            yield Commit(f"[{topic}] Add note {number} to the docs", note)


def _spread(planted: list[Commit], unrelated: list[Commit]) -> list[Commit]:
    """Both lists in their own order, with the planted commits evenly apart and never last."""
    mixed = list(unrelated)
    for index, commit in reversed(list(enumerate(planted))):
        mixed.insert((index + 1) * len(unrelated) // (len(planted) + 1), commit)
    return mixed


def _timed(commits: list[Commit], start: datetime, end: datetime) -> list[tuple[Commit, datetime]]:
    return [(commit, start + (end - start) * index / len(commits)) for index, commit in enumerate(commits)]


def write_history(scenarios: Sequence[Scenario], pytorch: Path, tree: Path, ops: Path) -> History:
    """Adds the night to the bare repositories `pytorch`, whose one commit holds `tree`, and `ops`, which is empty."""
    unrelated = _unrelated_commits()
    day = timedelta(days=1)
    old = _foundation() + [commit for scenario in scenarios for commit in scenario.before] + [*islice(unrelated, 38)]
    night = _spread([commit for scenario in scenarios for commit in scenario.commits], [*islice(unrelated, 23)])
    since = [commit for scenario in scenarios for commit in scenario.after] + [*islice(unrelated, 2)]
    timeline = [
        *_timed(old, REPORT_TIME - 100 * day, REPORT_TIME - day),
        *_timed(night, REPORT_TIME - day, REPORT_TIME),
        *_timed(since, REPORT_TIME, REPORT_TIME + day / 12),
    ]

    ops_branch = _Branch(ops, None)
    for commit, time in timeline:
        if isinstance(commit, OpsCommit):
            ops_branch.add(commit, time)
    ops_hashes = ops_branch.write()

    branch = _Branch(pytorch, tree)
    pin_subjects: dict[str, str] = {}
    for commit, time in timeline:
        if not isinstance(commit, OpsCommit):
            branch.add(commit, time)
        elif commit.pinned:
            pin = ops_hashes[commit.subject]
            pin_subjects[commit.subject] = f"Update torch-xpu-ops commit pin to {pin[:7]}"
            branch.add(Commit(pin_subjects[commit.subject], Write("third_party/xpu.txt", pin + "\n")), time)
    hashes = branch.write()

    pin_moves = {subject: hashes[pin_subject] for subject, pin_subject in pin_subjects.items()}
    return History(hashes[old[-1].subject], hashes[night[-1].subject], hashes | ops_hashes, pin_moves)
