"""Lines of JSON on a socket that no test prints to."""

from __future__ import annotations

import json
import os
import socket
from typing import Any


class Channel:
    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self.socket = socket.socket(fileno=descriptor)
        self.descriptors: list[int] = []
        self._pending = b""
        self._owner = os.getpid()

    def send(self, event: str, **fields: Any) -> None:
        # A copy that a test forked and let run on must not report in the test's name.
        if _getpid() != self._owner:
            _exit(0)
        # The first newline ends whatever a killed writer left unfinished.
        line = "\n" + _encode({"event": event, **fields}) + "\n"
        self.socket.sendall(line.encode(errors="replace"))

    def receive(self) -> Any:
        """The next command. Ends the process once nightfix has hung up."""
        while b"\n" not in self._pending:
            data, descriptors, _, _ = socket.recv_fds(self.socket, 1 << 18, 2)
            if not data:
                _exit(0)
            self._pending += data
            self.descriptors += descriptors
        line, self._pending = self._pending.split(b"\n", 1)
        return json.loads(line)


# Bound now, as tests replace these with mocks.
_encode = json.JSONEncoder(ensure_ascii=False).encode
_getpid = os.getpid
_exit = os._exit
