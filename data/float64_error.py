"""Measures an operator's error against float64 on the CPU, over its OpInfo's samples.

Reads {"file", "op", "variant", "device", "dtype"} and prints {device: largest absolute error, "cpu": the same}.
"""

import gc
import json
import runpy
import sys
from pathlib import Path
from typing import Any

import torch
from torch.testing._internal.opinfo.core import OpInfo
from torch.utils._pytree import tree_leaves, tree_map_only


def outputs(op: Any, sample: Any, device: str, widen: bool) -> list[Any]:
    def placed(tensor: Any) -> Any:
        tensor = tensor.detach().to(device, copy=True)
        is_inexact = tensor.is_floating_point() or tensor.is_complex()
        return tensor.to(torch.promote_types(tensor.dtype, torch.float64)) if widen and is_inexact else tensor

    first, rest, keywords = tree_map_only(torch.Tensor, placed, (sample.input, sample.args, sample.kwargs))
    return [leaf.cpu() for leaf in tree_leaves(op(first, *rest, **keywords)) if isinstance(leaf, torch.Tensor)]


def main() -> None:
    request = json.load(sys.stdin)
    sys.path.insert(0, str(Path(request["file"]).parent))
    # The file's own operators last only as long as its globals do.
    _names = runpy.run_path(request["file"])
    wanted = (request["op"], request["variant"])
    op = next(
        one for one in gc.get_objects() if issubclass(type(one), OpInfo) and (one.name, one.variant_test_name) == wanted
    )
    errors = {request["device"]: 0.0, "cpu": 0.0}
    for sample in op.sample_inputs("cpu", getattr(torch, request["dtype"])):
        reference = outputs(op, sample, "cpu", widen=True)
        for device in errors:
            for got, exact in zip(outputs(op, sample, device, widen=False), reference, strict=True):
                difference = (got.to(exact.dtype) - exact).abs()[exact.isfinite()]
                errors[device] = max([errors[device], *difference.flatten().tolist()])
    print(json.dumps(errors))


if __name__ == "__main__":
    main()
