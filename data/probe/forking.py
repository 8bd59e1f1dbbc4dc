"""Copies of a prepared process, and what stands against making one."""

from __future__ import annotations

import contextlib
import faulthandler
import os
import random
import signal
import sys
import warnings
from collections.abc import Callable, Iterator

from . import device
from .channel import Channel


def fork() -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return os.fork()


def fork_watched(channel: int, output: int, parents_channel: Channel | None) -> bool:
    """True in the new process. A watcher in between leads its group, reports how it ended and ends what it left."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    if fork():
        os.close(channel)
        os.close(output)
        return False
    os.setpgid(0, 0)
    if parents_channel:
        for descriptor in (parents_channel.socket.detach(), *parents_channel.descriptors):
            os.close(descriptor)
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, target in ((nothing, 0), (output, 1), (output, 2)):
        os.dup2(source, target)
    os.close(nothing)
    os.close(output)
    child = fork()
    if child == 0:
        faulthandler.enable(2)
        faulthandler.register(signal.SIGRTMAX, 2)
        os.write(channel, b'{"event": "started", "group": %d, "pid": %d}\n' % (os.getpgrp(), os.getpid()))
        return True
    try:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        os.write(channel, b'\n{"event": "ended", "status": %d}\n' % status)
    finally:
        os.killpg(0, signal.SIGKILL)
    return False


def open_files() -> set[tuple[str, str]]:
    found = set()
    for number in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            found.add((number, os.readlink("/proc/self/fd/" + number)))
    return found


def in_a_copy(action: Callable[[], object]) -> int:
    """The wait status of a child that does only that."""
    child = fork()
    if child == 0:
        try:
            action()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1]


class Origin:
    """This process as it began, to tell what the imports since then have done that a copy would share."""

    def __init__(self) -> None:
        self.files = open_files()
        self.random_state = random.getstate()

    def obstacle_to_forking(self) -> str:
        if device.is_open():
            return "it touches the device"
        for _, target in open_files() - self.files:
            if target not in (os.devnull, "/dev/urandom"):
                return f"it holds {target} open"
        # tempfile makes its source of names when the first one is needed.
        if getattr(sys.modules.get("tempfile"), "_name_sequence", None):
            return "it makes temporary files"
        # Libraries whose threads are safe, such as OpenBLAS, stop them for a fork.
        in_a_copy(lambda: None)
        return "it starts threads" if len(os.listdir("/proc/self/task")) > 1 else ""

    @contextlib.contextmanager
    def randomness_of_a_new_process(self) -> Iterator[None]:
        """In a child forked inside, a generator keeps a seed that an import gave it, and otherwise has its own."""
        parent, state = os.getpid(), random.getstate()
        yield
        if os.getpid() == parent:
            return
        if state != self.random_state:
            random.setstate(state)
        with contextlib.suppress(KeyError, AttributeError):
            if sys.modules["numpy.random"].get_bit_generator()._seed_seq is not None:
                sys.modules["numpy.random"].seed()
        with contextlib.suppress(KeyError, AttributeError):
            if sys.modules["torch"].default_generator.initial_seed() >= 2**32:
                sys.modules["torch"].default_generator.seed()


def watch_environment(root: str, changed: list[str]) -> Callable[[], None]:
    """Notes variables that the project's own files set, which modules imported earlier have not seen.

    Returns a function that ends the watch.
    """
    putenv = os.putenv
    libraries = ("/site-packages/", os.path.join(root, "torch", ""))

    def noting(name: bytes, value: bytes) -> None:
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
            frame = frame.f_back
        file = frame.f_code.co_filename
        if file.startswith(root) and not any(part in file for part in libraries) and os.environb.get(name) != value:
            changed.append(os.fsdecode(name))
        putenv(name, value)

    vars(os)["putenv"] = noting
    return lambda: vars(os).update(putenv=putenv)
