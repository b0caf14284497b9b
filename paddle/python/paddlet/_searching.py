"""Functions that pick, sort and search."""

import operator
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from paddlet import _advanced_indexing, _library
from paddlet._array_methods import Axes, Axis
from paddlet._elementwise import where
from paddlet._manipulation import broadcast_shapes, broadcast_to, ravel
from paddlet._numpy_dispatch import implements
from paddlet._operands import (
    as_indices,
    as_operand,
    axis_in,
    is_float,
    positions,
    promoted,
    replaced,
)
from paddlet._ops import isnan, minimum
from paddlet._run_op import run_op
from paddlet._tensor import asarray


class UniqueAll(NamedTuple):
    values: Any
    indices: Any
    inverse_indices: Any
    counts: Any


class UniqueCounts(NamedTuple):
    values: Any
    counts: Any


class UniqueInverse(NamedTuple):
    values: Any
    inverse_indices: Any


def _with_axis(a: Any, axis: Axis) -> tuple[Any, int]:
    """None means the elements as a vector."""
    x = as_operand(ravel(a) if axis is None else a)
    return x, axis_in(axis or 0, x.ndim)


@implements(np.take)
def take(a: Any, /, indices: Any, axis: Axis = None) -> Any:
    """The slices at those indices along an axis, or the elements."""
    x, axis = _with_axis(a, axis)
    return _library.call("take", {"x": x, "indices": as_indices(indices, x)}, axis=axis)


@implements(np.take_along_axis)
def take_along_axis(arr: Any, indices: Any, /, axis: Axis = -1) -> Any:
    """The element at each index along an axis, and at the index's own place along the rest."""
    x, axis = _with_axis(arr, axis)
    index = as_indices(indices, x)
    if index.ndim != x.ndim:
        raise ValueError(f"the indices have {index.ndim} axes; expected {x.ndim}")
    shapes = replaced(x.shape, axis, 1), replaced(index.shape, axis, 1)
    if not all(type(a) is type(b) is int and a == b for a, b in zip(*shapes, strict=True)):
        shape = broadcast_shapes(*shapes)
        x, index = (
            broadcast_to(each, replaced(shape, axis, each.shape[axis])) for each in (x, index)
        )
    return run_op("take_along_axis", {"Input": x, "Index": index}, {"Axis": axis})


def _sorted(a: Any, axis: Axis, descending: bool, type: str, slot: str) -> Any:
    x, axis = _with_axis(a, axis)
    attrs = {"axis": axis, "descending": bool(descending)}
    return run_op(type, {"X": x}, attrs, outputs=[slot])[0]


@implements(np.sort)
def sort(
    a: Any,
    /,
    axis: Axis = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Any:
    """A sorted copy, with NaN as the greatest. Every sort is stable, whatever is asked.

    >>> pl.sort([3, 1, 2], descending=True)
    Tensor([3, 2, 1], dtype=int64)
    """
    return _sorted(a, axis, descending, "sort", "Out")


@implements(np.argsort)
def argsort(
    a: Any,
    /,
    axis: Axis = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Any:
    """The indices that `sort` takes the elements from."""
    return _sorted(a, axis, descending, "argsort", "Indices")


@implements(np.searchsorted)
def searchsorted(a: Any, v: Any, /, side: str = "left", sorter: Any = None) -> Any:
    """Where each of `v` would go in the sorted vector `a`: before its equals, or after them."""
    if side not in ("left", "right"):
        raise ValueError(f'side is {side!r}; expected "left" or "right"')
    table, values = promoted([a if sorter is None else take(a, sorter), asarray(v)])
    if table.ndim != 1:
        raise ValueError(f"the sorted array has the shape {table.shape}; expected a vector")
    inputs = {"SortedSequence": table, "Values": ravel(values)}
    return run_op("searchsorted", inputs, {"right": side == "right"}).reshape(values.shape)


@implements(np.argwhere)
def argwhere(a: Any, /) -> Any:
    """A row of coordinates for each element that is not zero."""
    return run_op("where_index", {"Condition": asarray(a) != 0})


@implements(np.nonzero)
def nonzero(a: Any, /) -> tuple[Any, ...]:
    """For each axis, the coordinates of the elements that are not zero."""
    x = asarray(a)
    if x.ndim == 0:
        raise ValueError("the array has no axes; expected one or more")
    found = argwhere(x)
    return tuple(found[:, axis].copy() for axis in range(x.ndim))


@implements(np.flatnonzero)
def flatnonzero(a: Any, /) -> Any:
    """`nonzero` of the elements as a vector."""
    return nonzero(ravel(a))[0]


@implements(np.count_nonzero)
def count_nonzero(a: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """How many elements are not zero, over some axes or all."""
    return (asarray(a) != 0).sum(axis, keepdims=keepdims)


@implements(np.bincount)
def bincount(x: Any, /, weights: Any = None, minlength: SupportsIndex = 0) -> Any:
    """How often each number from 0 is in a vector, or the sum of its weights in float64."""
    inputs = {"X": as_indices(x, None)}
    if weights is not None:
        inputs["Weights"] = asarray(weights, "float64")
    return run_op("bincount", inputs, {"minlength": minlength})


@implements(np.isin)
def isin(element: Any, test_elements: Any, *, invert: bool = False) -> Any:
    """Whether each element is among the others."""
    x, others = promoted([asarray(element), ravel(test_elements)])
    table = sort(others)
    found = (searchsorted(table, x) < searchsorted(table, x, "right")) & (x == x)
    return ~found if invert else found


def _distinct(x: Any, axes: list[int]) -> UniqueAll:
    slots = ["Out", "Indices", "Index", "Counts"]
    return UniqueAll(*run_op("unique", {"X": x}, {"axis": axes, "is_sorted": True}, outputs=slots))


@implements(np.unique_all)
def unique_all(x: Any, /) -> UniqueAll:
    """The distinct elements in order, where each first is, which each element is, and their counts.

    Each NaN is distinct.
    """
    array = as_operand(x)
    found = _distinct(array, [])
    return found._replace(inverse_indices=found.inverse_indices.reshape(array.shape))


@implements(np.unique_counts)
def unique_counts(x: Any, /) -> UniqueCounts:
    """Part of what `unique_all` gives."""
    found = unique_all(x)
    return UniqueCounts(found.values, found.counts)


@implements(np.unique_inverse)
def unique_inverse(x: Any, /) -> UniqueInverse:
    """Part of what `unique_all` gives."""
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)


@implements(np.unique_values)
def unique_values(x: Any, /) -> Any:
    """Part of what `unique_all` gives."""
    return run_op("unique", {"X": asarray(x)}, {"is_sorted": True})


@implements(np.unique)
def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Axis = None,
    *,
    equal_nan: bool = True,
) -> Any:
    """The distinct elements, or slices along an axis, with any other parts of `unique_all`.

    >>> pl.unique([3, 1, 3], return_counts=True)
    (Tensor([1, 3], dtype=int64), Tensor([1, 2], dtype=int64))
    """
    x = as_operand(ar)
    found = unique_all(x) if axis is None else _distinct(x, [axis_in(axis, x.ndim)])
    if equal_nan and is_float(x) and (axis is None or x.ndim == 1):
        found = _with_one_nan(found)
    wanted = (True, return_index, return_inverse, return_counts)
    parts = tuple(part for part, is_wanted in zip(found, wanted, strict=True) if is_wanted)
    return parts if len(parts) > 1 else parts[0]


def _with_one_nan(found: UniqueAll) -> UniqueAll:
    is_nan = isnan(found.values)
    first_nan = (~is_nan).sum()
    kept = positions(is_nan, is_nan.shape[0]) <= first_nan
    counts = where(is_nan, is_nan.sum(), found.counts)
    inverse = minimum(found.inverse_indices, first_nan)
    return UniqueAll(found.values[kept], found.indices[kept], inverse, counts[kept])


# Tensors and variables find these here, since they are written over both.
implements(operator.getitem)(_advanced_indexing.read)
implements(operator.setitem)(_advanced_indexing.write)
