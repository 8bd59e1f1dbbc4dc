"""Runs operators on special values on every device and prints the bits that come out. nightfix compares them."""

from __future__ import annotations

import contextlib
import itertools
import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.testing._comparison import default_tolerances

DTYPES = (torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.int32)
SAME_WIDTH = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
Function = Callable[..., Any]


def special_values(dtype: Any) -> Any:
    if not dtype.is_floating_point:
        largest = torch.iinfo(dtype).max
        return torch.tensor([1, 2, 7, -1, -3, largest, -largest, -2], dtype=dtype)
    limits = torch.finfo(dtype)
    nan, inf, denormal = float("nan"), float("inf"), limits.tiny / 4
    numbers = [nan, 1.0, -1.0, 0.3, -2.5, 7.0, 0.0, -0.0, inf, -inf, denormal, -denormal, limits.max]
    values = torch.tensor([*numbers, nan], dtype=dtype)
    values.view(SAME_WIDTH[values.element_size()])[-1] |= 1  # a second NaN, with a payload
    return values


def in_slices(width: int, op: Function, device: str, operands: list[Any]) -> Any:
    moved = [operand.to(device) for operand in operands]
    if width == 1:
        return torch.stack([op(*scalars).cpu() for scalars in zip(*moved)])
    return torch.cat([op(*slices).cpu() for slices in zip(*(operand.split(width) for operand in moved))])


def strided(op: Function, device: str, operands: list[Any]) -> Any:
    return op(*(operand.repeat_interleave(3).to(device)[1::3] for operand in operands))


def constant_for(side: int, op: Function, device: str) -> Function:
    """How the operator takes a constant: as a Python number, else as a scalar on the CPU, else on the device."""
    for spell in (torch.Tensor.item, torch.Tensor.cpu):
        arguments = [torch.ones(1, device=device)] * 2
        arguments[side] = spell(torch.tensor(0.5))
        with contextlib.suppress(RuntimeError, TypeError):
            op(*arguments)
            return partial(spell)
    return partial(torch.Tensor.to, device=device)


def with_constant(side: int, op: Function, device: str, operands: list[Any]) -> Any:
    spell = constant_for(side, op, device)
    results = []
    for pair in zip(*operands):
        arguments = [operand.reshape(1).to(device) for operand in pair]
        arguments[side] = spell(pair[side])
        results.append(op(*arguments).cpu())
    return torch.cat(results)


def nested(op: Function, device: str, operands: list[Any]) -> Any:
    return op(*(operand.to(device) for operand in operands)) + 1


def twice_in_place(op: Function, device: str, operands: list[Any]) -> Any:
    target, *others = (operand.clone().to(device) for operand in operands)
    in_place = getattr(torch.ops.aten, f"{op.__name__}_", None) or partial(op, out=target)
    for _ in range(2):
        in_place(target, *others)
    return target


FORMS: dict[str, Function] = {
    "scalar": partial(in_slices, 1),
    "4-wide": partial(in_slices, 4),
    "strided": strided,
    "constant left": partial(with_constant, 0),
    "constant right": partial(with_constant, 1),
    "nested": nested,
    "in place": twice_in_place,
}


def elementwise(name: str) -> tuple[Function, int]:
    """The operator as a function of one or two equally long tensors. A reduction runs over pairs."""
    op = getattr(torch.ops.aten, name, None)
    if op is None or not hasattr(op, "overloads"):
        raise ValueError("PyTorch has no such operator")
    if any(torch.Tag.nondeterministic_seeded in getattr(op, overload).tags for overload in op.overloads()):
        raise ValueError("its results are random")

    def reduce(left: Any, right: Any) -> Any:
        result = op(torch.stack([left, right]), dim=0)
        return result[0] if isinstance(result, (tuple, list)) else result

    for function, arity in ((op, 2), (reduce, 2), (op, 1)):
        try:
            if function(*[torch.ones(4)] * arity).shape == (4,):
                return function, arity
        except (RuntimeError, TypeError, AttributeError, IndexError):
            continue
    raise ValueError("it is neither a reduction nor elementwise in one or two tensors")


def encoded(tensor: Any) -> list[tuple[int, str]]:
    tensor = tensor.cpu().contiguous()
    bits = tensor.view(SAME_WIDTH[tensor.element_size()]).tolist()
    return [(pattern % (1 << 8 * tensor.element_size()), repr(float(x))) for pattern, x in zip(bits, tensor.tolist())]


def measure(name: str, devices: dict[str, str]) -> list[dict[str, Any]]:
    op, arity = elementwise(name)
    runs = []
    for dtype, (form, compute) in itertools.product(DTYPES, FORMS.items()):
        if arity == 1 and form.startswith("constant"):
            continue
        values = special_values(dtype)
        indices = torch.tensor(list(itertools.product(range(len(values)), repeat=arity)))
        operands = [values[column] for column in indices.T]
        run: dict[str, Any] = {
            "dtype": str(dtype).split(".")[1],
            "form": form,
            "operands": [encoded(each) for each in operands],
        }
        results: dict[str, Any] = {}
        for label, device in devices.items():
            try:
                result = compute(op, device, operands)
                results[label] = encoded(result)
                run["tolerances"] = default_tolerances(result.dtype)
                run["tiny"] = torch.finfo(result.dtype).tiny if result.is_floating_point() else 0
            except (RuntimeError, TypeError, AttributeError) as error:
                results[label] = str(error)
        runs.append({**run, "results": results})
    return runs


def main() -> None:
    request = json.load(sys.stdin)
    gpu = "rocm" if torch.version.hip else "cuda"
    present = {"cpu": True, gpu: torch.cuda.is_available(), "xpu": torch.xpu.is_available()}
    devices = {label: "cuda" if label == gpu else label for label, is_there in present.items() if is_there}
    operators: dict[str, Any] = {}
    for name in request["operators"]:
        try:
            operators[name] = measure(name, devices)
        except ValueError as error:
            operators[name] = str(error)
    print("\n" + json.dumps({"devices": {device: label for label, device in devices.items()}, "operators": operators}))


main()
