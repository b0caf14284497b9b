"""Runs ops by their types: those with attributes, and those of plugins."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from paddlet import _core, _devices, _sizes
from paddlet._devices import DeviceLike
from paddlet._guard import guarded_program, require_program_device
from paddlet._program import operands_of, output_slots, plain_attributes
from paddlet._tensor import asarray
from paddlet._variable import Variable


def load_plugin(path: str | os.PathLike[str]) -> list[str]:
    """Registers the ops of a plugin, and returns their types. It runs the plugin's code."""
    return _core.load_plugin(path)


def run_op(
    type: str,
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any] | None = None,
    out: Any = None,
    device: DeviceLike | None = None,
    *,
    outputs: Sequence[str] | None = None,
) -> Any:
    """Runs any op that `paddlet ops` lists, or appends it if a program is being built.

    Each input slot has an array, or a list of them. The result is the op's first output.

    >>> pl.run_op("flip", {"X": [1, 2, 3]}, {"axis": [0]})
    Tensor([3, 2, 1], dtype=int64)

    With `outputs`, it is a list with a value for each of those slots. A list slot gives a list.
    `out` is then a tuple, with an array or None for each tensor.

    >>> pl.run_op("top_k_v2", {"X": [5, 9, 7]}, {"k": 2}, outputs=["Out", "Indices"])
    [Tensor([9, 7], dtype=int64), Tensor([1, 2], dtype=int64)]
    >>> pl.run_op("split", {"X": [5, 9]}, {"num": 2}, outputs=["Out"])
    [[Tensor([5], dtype=int64), Tensor([9], dtype=int64)]]
    """
    operands = operands_of(inputs)
    place = None if device is None else place_of_call(device, (value for _, value in operands))
    attrs = plain_attributes(attrs) if attrs else {}
    return _core.run_op(type, operands, attrs, output_slots(outputs), out, place)


def place_of_call(device: DeviceLike, operands: Iterable[Any] = ()) -> str:
    """The name of a call's `device=`, which may not differ from that of a program being built."""
    if guarded_program() is not None or any(isinstance(each, Variable) for each in operands):
        require_program_device(device)
    return _devices.name_of(device)


def run_with_sizes(
    type: str,
    inputs: dict[str, Any],
    attrs: dict[str, Any],
    slot: str,
    sizes: Iterable[Any],
    *rest: Any,
) -> Any:
    """`run_op`, where `slot` takes the sizes if any of them is symbolic."""
    listed = [size for _, size in _sizes.in_slot(slot, sizes)]
    return run_op(type, inputs | ({slot: listed} if listed else {}), attrs, *rest)


def as_list_operand(arrays: Iterable[Any]) -> list[Any]:
    """For a list slot, where even a list of numbers is several operands."""
    operands = [asarray(array) for array in arrays]
    if not operands:
        raise ValueError("got no arrays; expected one or more")
    return operands
