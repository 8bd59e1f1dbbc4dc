"""Prints, as JSON, what `nightfix doctor` must learn from inside the checkout's Python."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import json
import sys


def inspect_packages(modules: list[str]) -> dict[str, object]:
    tritons = {}
    for name in ("triton-xpu", "pytorch-triton-xpu", "triton"):
        try:
            tritons[name] = importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            continue
    return {"missing": [name for name in modules if not importlib.util.find_spec(name)], "tritons": tritons}


def inspect_torch(device: str) -> dict[str, object]:
    facts: dict[str, object] = {}
    try:
        import torch

        facts["file"] = torch.__file__
        backend = getattr(torch, device)
        facts["compiled"] = backend._is_compiled()
        facts["available"] = backend.is_available()
        if facts["available"]:
            facts["computes"] = (torch.arange(4.0).to(device) * 2).cpu().tolist() == [0, 2, 4, 6]
            facts["name"] = backend.get_device_properties(0).name
    except Exception as error:
        facts["error"] = f"{type(error).__name__}: {error}"
    return facts


if __name__ == "__main__":
    print(json.dumps(inspect_torch(sys.argv[2]) if sys.argv[1] == "torch" else inspect_packages(sys.argv[2:])))
