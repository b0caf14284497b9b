"""Prepares the arguments of the functions that are written over others."""

from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from paddlet import _core, _sizes
from paddlet._array_methods import Axes
from paddlet._guard import guarded_program
from paddlet._numbers import is_number
from paddlet._tensor import Tensor, asarray, has_dtype
from paddlet._type_functions import result_type_name
from paddlet._variable import Variable


def as_operand(value: Any) -> Any:
    """A tensor or a variable. While a program is being built, always a variable."""
    array = asarray(value)
    program = guarded_program()
    return array if program is None else program._variable(array if _is_literal(value) else value)


def _is_literal(value: Any) -> bool:
    return not has_dtype(value) or isinstance(value, float)


def as_operands(values: Iterable[Any]) -> list[Any]:
    """All tensors, or if one is a variable, all variables."""
    arrays = [as_operand(value) for value in values]
    builders = [array._builder for array in arrays if isinstance(array, Variable)]
    if builders:
        return [builders[0].constant(array) for array in arrays]
    # A 0-D tensor on the CPU goes with any device, but what is made of it would not.
    gpus = [x._device_name for x in arrays if x._device_name != "cpu"]
    return [
        x.to(gpus[0]) if gpus and x.ndim == 0 and x._device_name == "cpu" else x for x in arrays
    ]


def promoted(values: Iterable[Any]) -> list[Any]:
    """In one type. A Python number takes that of the arrays."""
    given = [x if is_number(x) else asarray(x) for x in values]
    if not given:
        raise ValueError("got no arrays; expected one or more")
    kinds = {(x._type_name, x._device_name) if type(x) is Tensor else None for x in given}
    if len(kinds) == 1 and None not in kinds and guarded_program() is None:
        return given
    name = result_type_name(given)
    arrays = as_operands(asarray(x, name) if is_number(x) else x for x in given)
    return [x if x._type_name == name else x.astype(name) for x in arrays]


def as_float(x: Any, name: str = "float32") -> Any:
    """Floats as they are, and other types in that one."""
    array = as_operand(x)
    return array if is_float(array) else array.astype(name)


def promoted_floats(*values: Any) -> list[Any]:
    """In one float type. Integers beside float64 are not first rounded to float32."""
    arrays = list(map(asarray, values))
    name = "float64" if any(x._type_name == "float64" for x in arrays) else "float32"
    return promoted(as_float(x, name) for x in arrays)


def is_float(x: Any) -> bool:
    return "float" in x._type_name


def as_indices(given: Any, beside: Any) -> Any:
    """In a type that ops take, and on the device of the array that they index."""
    indices: Any = asarray(given)
    if is_float(indices) and (has_dtype(given) or indices.size > 0):
        raise IndexError(f"the indices are {indices._type_name}; expected integers")
    if indices._type_name not in ("int32", "int64"):
        indices = indices.astype("int64")
    return moved_to(indices, beside)


def moved_to(x: Any, beside: Any) -> Any:
    are_tensors = isinstance(x, _core.TensorBase) and isinstance(beside, _core.TensorBase)
    return x.to(beside.device) if are_tensors and x._device_name != beside._device_name else x


def axis_in(axis: SupportsIndex, rank: int) -> int:
    return normalize_axis_index(_sizes.as_size(axis), rank)


def axes_in(axis: Axes, rank: int) -> tuple[int, ...]:
    """From the front. None means all."""
    if type(axis) is int:
        return (normalize_axis_index(axis, rank),)
    return tuple(range(rank)) if axis is None else normalize_axis_tuple(_sizes.as_shape(axis), rank)


def along(x: Any, axis: int, entry: Any) -> Any:
    """`x`, indexed on one axis."""
    return x[(*[slice(None)] * axis, entry)]


def replaced(sizes: Sequence[Any], axis: int, *others: Any) -> tuple[Any, ...]:
    return (*sizes[:axis], *others, *sizes[axis + 1 :])


def positions(x: Any, count: Any) -> Any:
    """From 0 up to `count`, where `x` is."""
    if isinstance(x, Variable):
        end = x._builder.constant(asarray(count))
        return end._then("range", "End", {})
    return _core.run_op("range", [], {"end": count}, None, None, x._device_name)
