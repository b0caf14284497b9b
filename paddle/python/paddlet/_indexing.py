"""NumPy's basic indexing, as arithmetic on a layout, or as an op."""

import operator
from collections.abc import Sequence
from types import EllipsisType
from typing import Any, NamedTuple, Protocol, SupportsIndex, TypeAlias

import numpy as np

from paddlet._sizes import is_symbolic


class _HasShape(Protocol):
    @property
    def shape(self) -> Any: ...


_Entry: TypeAlias = SupportsIndex | slice | EllipsisType | Sequence[Any] | _HasShape | None
Index: TypeAlias = _Entry | tuple[_Entry, ...]


class Layout(NamedTuple):
    shape: list[int]
    strides: list[int]
    offset: int


def entries_of(index: Index) -> tuple[Any, ...]:
    return index if isinstance(index, tuple) else (index,)


def is_advanced(entry: Any) -> bool:
    """Whether it is a mask or an array of indices. A 0-D integer is neither."""
    if entry is None or type(entry) in (int, slice):
        return False
    if isinstance(entry, bool | np.bool | list | tuple | range):
        return True
    return hasattr(entry, "dtype") and (entry.ndim > 0 or "int" not in str(entry.dtype))


def select(shape: tuple[int, ...], strides: tuple[int, ...], index: Index) -> Layout:
    """The view that `index` picks out."""
    view_shape, view_strides, offset = [], [], 0
    axes = iter(enumerate(zip(shape, strides, strict=True)))
    for entry in _one_entry_per_axis(index, len(shape)):
        if entry is None:
            view_shape.append(1)
            view_strides.append(0)
            continue
        axis, (size, stride) = next(axes)
        entry = entry if isinstance(entry, slice) else operator.index(entry)
        if isinstance(entry, slice):
            chosen = range(size)[entry]
            view_shape.append(len(chosen))
            view_strides.append(stride * chosen.step if len(chosen) > 1 else stride)
            offset += stride * chosen.start
        elif -size <= entry < size:
            offset += stride * (entry % size)
        else:
            raise IndexError(f"index {entry} is out of bounds for axis {axis} with size {size}")
    return Layout(view_shape, view_strides, offset)


def as_attributes(index: Index, rank: int) -> tuple[dict[str, list[Any]], list[int]]:
    """Those of the op strided_slice, and then the axes to add to its result.

    A start or an end may be symbolic.
    """
    most = 2**63 - 1
    attrs: dict[str, list[Any]] = {
        name: [] for name in ("axes", "starts", "ends", "strides", "decrease_axis")
    }
    new_axes: list[int] = []
    for position, entry in enumerate(_one_entry_per_axis(index, rank)):
        axis = position - len(new_axes)
        if entry is None:
            new_axes.append(position - len(attrs["decrease_axis"]))
            continue
        if not isinstance(entry, slice):
            attrs["decrease_axis"].append(axis)
            entry = slice(entry, entry + 1)
        if entry.start is None and entry.stop is None and entry.step is None:
            continue
        step = 1 if entry.step is None else operator.index(entry.step)
        first, last = (0, most) if step > 0 else (most, -most)
        attrs["axes"].append(axis)
        for name, given, default in (
            ("starts", entry.start, first),
            ("ends", entry.stop, last),
            ("strides", step, 1),
        ):
            if not is_symbolic(given):
                given = max(-most, min(default if given is None else operator.index(given), most))
            attrs[name].append(given)
    return attrs, new_axes


def _one_entry_per_axis(index: Index, rank: int) -> list[int | slice | None]:
    entries = entries_of(index)
    ellipses = sum(entry is ... for entry in entries)
    unnamed = rank - sum(entry is not None for entry in entries) + ellipses
    if ellipses > 1:
        raise IndexError("an index can have only one ellipsis")
    if unnamed < 0:
        raise IndexError(f"{rank - unnamed} indices for a tensor of {rank} dimensions")
    result: list[int | slice | None] = []
    for entry in entries if ellipses else (*entries, ...):
        if entry is ...:
            result += [slice(None)] * unnamed
        else:
            result.append(entry if entry is None or isinstance(entry, slice) else _integer(entry))
    return result


def _integer(entry: Any) -> Any:
    if is_symbolic(entry):
        return entry
    try:
        return operator.index(entry)
    except TypeError:
        raise IndexError(
            f"an index is a {type(entry).__name__}; expected an integer, a slice, ..., None, "
            "a mask or an array of integers"
        ) from None
