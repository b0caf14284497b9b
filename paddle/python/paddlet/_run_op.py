"""Runs ops by their types: those with attributes, and those of plugins."""

import os
from collections.abc import Hashable, Iterable
from typing import Any

from paddlet import _core, _devices
from paddlet._devices import DeviceLike
from paddlet._program import (
    Program,
    Variable,
    guarded_program,
    operands_of,
    plain_attributes,
    require_program_device,
)
from paddlet._tensor import Tensor, asarray

_MOST_PLANS = 256
_PLANS: dict[Hashable, _core.PreparedProgram] = {}


def load_plugin(path: str | os.PathLike[str]) -> list[str]:
    """Registers the ops of a plugin, and returns their types. It runs the plugin's code."""
    return _core.load_plugin(path)


def run_op(
    type: str,
    inputs: dict[str, Any],
    attrs: dict[str, Any] | None = None,
    out: Any = None,
    device: DeviceLike | None = None,
) -> Any:
    """The first output of any op that `paddlet ops` lists, with an array in each slot, or a list.

    It is appended if a program is being built, and otherwise runs now.

    >>> pl.run_op("flip", {"X": [1, 2, 3]}, {"axis": [0]})
    Tensor([3, 2, 1], dtype=int64)
    """
    operands, attrs = operands_of(inputs), plain_attributes(attrs or {})
    builders = [value._builder for _, value in operands if isinstance(value, Variable)]
    program = Program._around(builders[0]) if builders else guarded_program()
    if program is not None:
        if out is not None:
            raise TypeError("out= cannot be used while a program is being built or traced")
        require_program_device(device)
        return program.append_op(type, inputs, attrs)
    slots = tuple(slot for slot, _ in operands)
    arrays = tuple(asarray(value) for _, value in operands)
    place = _devices.common(arrays, (out,), device)
    out_type = type_of_out(out)
    # As values, 1 would equal 1.0, and 0.0 would equal -0.0.
    key = (type, repr(attrs), out_type, place, _core.signature(arrays, ()), slots)
    plan = _PLANS.get(key)
    if plan is None:
        if len(_PLANS) >= _MOST_PLANS:
            _PLANS.clear()
        tensors = zip(slots, arrays, strict=True)
        plan = _PLANS[key] = prepare_op(type, tensors, attrs, out_type, place)
    return plan.run(arrays, (out,))[0]


def type_of_out(out: Any) -> str | None:
    if out is None:
        return None
    return (out if isinstance(out, Tensor) else asarray(out))._type_name


def prepare_op(
    type: str,
    inputs: Iterable[tuple[str, Tensor]],
    attrs: dict[str, Any],
    out_type: str | None,
    place: str,
) -> _core.PreparedProgram:
    program = Program()
    declared: dict[str, list[Variable]] = {}
    for slot, tensor in inputs:
        earlier = declared.setdefault(slot, [])
        name = f"{slot.lower()}_{len(earlier)}" if earlier else slot.lower()
        earlier.append(program._builder.input(name, tensor._type_name, [-1] * tensor.ndim))
    result = program.append_op(type, declared, attrs)
    if out_type is not None and out_type != result._type_name:
        result = result._cast_for_destination(out_type)
    executor = _core.Executor(place)
    executor.skip_passes(["all"])  # Folding would only turn the op into a copy.
    return executor.prepare(program._builder, [result.name])
