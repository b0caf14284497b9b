"""NumPy's indexing with masks and arrays of integers."""

import dataclasses
import functools
import itertools
from typing import Any

import numpy as np

from paddlet import _creation, _indexing, _library, _sizes, _views
from paddlet._guard import current_recording
from paddlet._indexing import Index
from paddlet._manipulation import moveaxis
from paddlet._operands import as_indices, as_operands, moved_to
from paddlet._tensor import Tensor
from paddlet._variable import Variable


@dataclasses.dataclass
class _Selection:
    """An index, as a view and the arrays that pick from the view's first axes."""

    view: Any
    arrays: list[Any]
    place: int  # Where, among the other axes, the result has those of the arrays.

    @functools.cached_property
    def rank(self) -> int:
        """That of the arrays' broadcast. A mask stands for vectors."""
        return max(1 if _is_mask(array) else array.ndim for array in self.arrays)

    def result_rank(self) -> int:
        return int(self.view.ndim - sum(map(_axes_taken, self.arrays)) + self.rank)

    def moved(self, x: Any, start: int, end: int) -> Any:
        return moveaxis(x, range(start, start + self.rank), range(end, end + self.rank))


def _is_mask(array: Any) -> bool:
    return bool(array._type_name == "bool")


def _as_arrays(entry: Any, x: Any) -> list[Any]:
    given = _creation.array(entry, copy=None)
    is_empty = 0 in _sizes.hints(given.shape)
    if not _is_mask(given):
        return [as_indices(entry if is_empty else given, x)]
    # An empty mask fits axes of any size.
    return [as_indices([], x)] * given.ndim if is_empty else [moved_to(given, x)]


def _axes_taken(entry: Any) -> int:
    if entry is None or entry is ...:
        return 0
    return int(entry.ndim) if _indexing.is_advanced(entry) and _is_mask(entry) else 1


def _select(x: Any, index: Index) -> _Selection:
    entries = [
        part
        for entry in _indexing.entries_of(index)
        for part in (_as_arrays(entry, x) if _indexing.is_advanced(entry) else [entry])
    ]
    unnamed = x.ndim - sum(map(_axes_taken, entries))
    basic: list[Any] = []
    axes: list[int] = []
    arrays, starts = [], []
    rank = 0  # Of the view so far.
    # Beside an array, an integer too counts as one. Only neighbours keep their place.
    for picks, run in itertools.groupby(entries, _picks):
        starts += [rank] if picks else []
        for entry in run:
            if not _indexing.is_advanced(entry):
                basic.append(entry)
                rank += unnamed if entry is ... else int(not picks)
                continue
            basic += [slice(None)] * _axes_taken(entry) or [None]
            arrays.append(entry if entry.ndim > 0 else entry[None])
            axes += range(rank, rank + _axes_taken(arrays[-1]))
            rank = axes[-1] + 1
    is_whole = (
        axes == [*range(len(axes))]
        and all(map(_is_whole, basic))
        and unnamed >= 0
        and basic.count(...) <= 1
    )
    view = x if is_whole else moveaxis(x[tuple(basic)], axes, range(len(axes)))
    _check_shapes(view, arrays)
    return _Selection(view, arrays, starts[0] if len(starts) == 1 else 0)


def _is_whole(entry: Any) -> bool:
    if type(entry) is slice:
        return entry.start is entry.stop is entry.step is None
    return entry is ...


def _picks(entry: Any) -> bool:
    return not (entry is None or entry is ... or isinstance(entry, slice))


def _check_shapes(view: Any, arrays: list[Any]) -> None:
    """As far as they are known. The ops check the rest."""
    firsts = itertools.accumulate(map(_axes_taken, arrays), initial=0)
    for array, first in zip(arrays, firsts, strict=False):
        sizes = view.shape[first : first + array.ndim]
        if _is_mask(array) and _sizes.are_known_to_differ(array.shape, sizes):
            raise IndexError(f"a mask has the shape {array.shape}; expected {sizes}")


def _axis_of_take(x: Any, entries: tuple[Any, ...]) -> int | None:
    """The axis, if the index is only whole axes and then an array of integers."""
    *whole, last = entries
    is_take = (
        isinstance(last, Tensor | np.ndarray)
        and last.ndim > 0
        and last.dtype in (np.int32, np.int64)
        and len(whole) < x.ndim
        and all(type(entry) is slice and entry == slice(None) for entry in whole)
    )
    return len(whole) if is_take else None


def _taken(x: Any, indices: Any, axis: int) -> Any:
    try:
        return _library.call("take", {"x": x, "indices": indices}, axis=axis)
    except ValueError as error:
        raise IndexError(error) from None


def read(x: Any, index: Index) -> Any:
    entries = _indexing.entries_of(index)
    if (axis := _axis_of_take(x, entries)) is not None:
        return _taken(x, as_indices(entries[-1], x), axis)
    chosen = _select(x, index)
    if len(chosen.arrays) == 1 and not _is_mask(chosen.arrays[0]) and chosen.place > 0:
        # With the axis back in its place, nothing need be copied first.
        return _taken(moveaxis(chosen.view, 0, chosen.place), chosen.arrays[0], chosen.place)
    try:
        picked = _library.call("index", {"x": chosen.view, "*indices": chosen.arrays})
    except ValueError as error:
        raise IndexError(error) from None
    return picked if chosen.place == 0 else chosen.moved(picked, 0, chosen.place).copy()


def write(x: Any, index: Index, value: Any) -> None:
    """`value` has the type of `x`."""
    chosen = _select(x, index)
    while value.ndim < chosen.result_rank() and value.ndim > 0:
        value = value[None]
    if value.ndim > 0:
        value = chosen.moved(
            value,
            value.ndim - chosen.result_rank() + chosen.place,
            value.ndim - chosen.result_rank(),
        )
    view, value, *arrays = as_operands([chosen.view, value, *chosen.arrays])
    if isinstance(view, Tensor) and view._device_name == "cpu":
        # NumPy writes in place, where the op would copy the whole tensor.
        view._storable()[tuple(array.numpy() for array in arrays)] = value._storable()
        return
    result = _library.call("put", {"x": view, "*indices": arrays, "values": value})
    if isinstance(chosen.view, Variable):
        # Assigning to a slice would read the old value again, so a loop would have to copy it.
        _views.write(chosen.view, result, current_recording())
    else:
        chosen.view[...] = result
