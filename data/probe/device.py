"""What this process can tell about its PyTorch device."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from typing import Any

# The kernel's doors to a GPU: NVIDIA, Intel and AMD, and all of them under WSL.
DEVICE_FILES = ("/dev/nvidia", "/dev/dri/", "/dev/kfd", "/dev/accel/", "/dev/dxg")


def backend(name: str) -> Any:
    return getattr(importlib.import_module("torch"), name)


def is_open() -> bool:
    """Whether a driver has been spoken to. Counting devices does that, while PyTorch still says "not initialised"."""
    with open("/proc/self/maps", errors="replace") as maps:
        places = [maps.read()]
    for number in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            places.append(os.readlink("/proc/self/fd/" + number))
    return any(file in place for place in places for file in DEVICE_FILES)


def count(name: str) -> int:
    with contextlib.suppress(Exception):
        return int(backend(name).device_count())
    return 1


def fault(name: str, runs_kernel: bool = True) -> str:
    """Empty if the device is there and a small kernel runs. A kernel with wrong values is no lost device."""
    try:
        if not backend(name).is_available():
            return f"torch.{name}.is_available() is False"
        if runs_kernel:
            importlib.import_module("torch").ones(2, device=name).cpu()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return ""


def finish_start_up(name: str) -> None:
    """Makes the context now, side by side with other processes, if the file has initialised the device anyway."""
    if name and "torch" in sys.modules:
        with contextlib.suppress(Exception):
            if backend(name).is_initialized():
                backend(name).synchronize()
