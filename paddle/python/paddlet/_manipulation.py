"""Functions of an array's shape and type."""

import functools
import itertools
from typing import Any, SupportsIndex

import numpy as np

from paddlet import _sizes
from paddlet._array_methods import Axes
from paddlet._devices import DeviceLike
from paddlet._dtypes import DTypeLike
from paddlet._numpy_dispatch import implements
from paddlet._operands import as_operands, axes_in, axis_in
from paddlet._run_op import run_op, run_with_sizes
from paddlet._sizes import ShapeLike
from paddlet._tensor import asarray
from paddlet._variable import Variable


@implements(np.astype)
def astype(
    x: Any, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike | None = None
) -> Any:
    """The elements in another type; see `Tensor.astype`."""
    return asarray(x, device=device).astype(dtype, copy=copy)


@implements(np.copy)
def copy(a: Any, /) -> Any:
    """A contiguous copy."""
    return asarray(a).copy()


@implements(np.reshape)
def reshape(a: Any, /, shape: ShapeLike, *, copy: bool | None = None) -> Any:
    """The elements in another shape; see `Tensor.reshape`."""
    return asarray(a).reshape(shape, copy=copy)


@implements(np.transpose)
def transpose(a: Any, /, axes: ShapeLike | None = None) -> Any:
    """A view with the axes in the given order, or reversed."""
    return asarray(a).transpose(axes)


permute_dims = transpose


@implements(np.ravel)
def ravel(a: Any, /) -> Any:
    """The elements as a vector: a view where the strides allow one."""
    x = asarray(a)
    return x.reshape(x.size)


@implements(np.expand_dims)
def expand_dims(a: Any, /, axis: ShapeLike = 0) -> Any:
    """A view with new axes of size 1, at those places of the result."""
    x, listed = asarray(a), _sizes.as_shape(axis)
    rank = x.ndim + len(listed)
    new = axes_in(listed, rank)
    return x[tuple(None if i in new else slice(None) for i in range(rank))]


@implements(np.squeeze)
def squeeze(a: Any, /, axis: Axes = None) -> Any:
    """A view without some axes of size 1, or without all of them."""
    x: Any = asarray(a)
    axes = [i for i in axes_in(axis, x.ndim) if axis is not None or x.shape[i] == 1]
    if any(type(x.shape[i]) is int and x.shape[i] != 1 for i in axes):
        raise ValueError(
            f"cannot squeeze the axes {axis} of the shape {x.shape}; expected sizes of 1"
        )
    if not isinstance(x, Variable):
        return x[tuple(0 if i in axes else slice(None) for i in range(x.ndim))]
    return x.reshape([size for i, size in enumerate(x.shape) if i not in axes])


@implements(np.moveaxis)
def moveaxis(a: Any, /, source: ShapeLike, destination: ShapeLike) -> Any:
    """A view with some axes in new places, and the others in their order."""
    x = asarray(a)
    sources, places = axes_in(source, x.ndim), axes_in(destination, x.ndim)
    if len(sources) != len(places):
        raise ValueError(f"there are {len(sources)} axes to move, but {len(places)} places")
    order = [i for i in range(x.ndim) if i not in sources]
    for place, axis in sorted(zip(places, sources, strict=True)):
        order.insert(place, axis)
    return x[...] if order == sorted(order) else x.transpose(order)


@implements(np.swapaxes)
def swapaxes(a: Any, /, axis1: SupportsIndex, axis2: SupportsIndex) -> Any:
    """A view with two axes swapped."""
    x = asarray(a)
    first, second = axis_in(axis1, x.ndim), axis_in(axis2, x.ndim)
    return x.transpose([{first: second, second: first}.get(i, i) for i in range(x.ndim)])


@implements(np.matrix_transpose, np.linalg.matrix_transpose)
def matrix_transpose(x: Any, /) -> Any:
    """A view with the last two axes swapped."""
    return swapaxes(x, -2, -1)


@implements(np.atleast_1d)
def atleast_1d(a: Any, /) -> Any:
    """A view with a new first axis, if it has none."""
    return _with_rank(asarray(a), 1)


@implements(np.atleast_2d)
def atleast_2d(a: Any, /) -> Any:
    """A view with new first axes, until it has two."""
    return _with_rank(asarray(a), 2)


def _with_rank(x: Any, rank: int) -> Any:
    return x[(None,) * (rank - x.ndim)]


@implements(np.flip)
def flip(x: Any, axis: Axes = None, *, out: Any = None) -> Any:
    """A copy that is reversed along some axes, or along all."""
    return run_op("flip", {"X": asarray(x)}, {"axis": axes_in(axis, asarray(x).ndim)}, out)


def broadcast_shapes(*shapes: ShapeLike) -> tuple[Any, ...]:
    """The shape that arrays of these shapes broadcast to."""
    listed = [_sizes.as_symbolic_shape(shape) for shape in shapes]

    def wider(a: Any, b: Any) -> Any:
        if type(a) is not int or type(b) is not int:
            return a + (a == 1) * (b - a)  # Broadcasting to it finds any fault in the run.
        if a != b and 1 not in (a, b):
            raise ValueError(f"the shapes {', '.join(map(str, listed))} do not broadcast")
        return b if a == 1 else a

    by_axis = itertools.zip_longest(*map(reversed, listed), fillvalue=1)
    return tuple(functools.reduce(wider, sizes) for sizes in by_axis)[::-1]


@implements(np.broadcast_arrays)
def broadcast_arrays(*arrays: Any) -> list[Any]:
    """Read-only views of one shape."""
    operands = as_operands(arrays)
    shape = broadcast_shapes(*(x.shape for x in operands))
    return [broadcast_to(x, shape) for x in operands]


@implements(np.broadcast_to)
def broadcast_to(array: Any, /, shape: ShapeLike) -> Any:
    """A read-only view that repeats the array to fill a shape.

    >>> pl.broadcast_to([1, 2], (2, 2))
    Tensor([[1, 2],
            [1, 2]], dtype=int64)
    """
    sizes = _sizes.as_symbolic_shape(shape)

    def expand(x: Any) -> Any:
        attrs = {"shape": _sizes.hints(sizes)}
        return run_with_sizes("expand_v2", {"X": x}, attrs, "expand_shapes_tensor", sizes)

    source: Any = asarray(array)
    if isinstance(source, Variable):
        return source._viewed(expand, None)
    return expand(source) if any(map(_sizes.is_symbolic, sizes)) else source._broadcast_to(sizes)


@implements(np.tile)
def tile(A: Any, /, reps: ShapeLike, *, out: Any = None) -> Any:
    """Copies of the array, laid side by side.

    >>> pl.tile([1, 2], 2)
    Tensor([1, 2, 1, 2], dtype=int64)
    """
    counts = _sizes.as_symbolic_shape(reps)
    attrs = {"repeat_times": _sizes.hints(counts)}
    return run_with_sizes("tile", {"X": A}, attrs, "repeat_times_tensor", counts, out)


@implements(np.shape)
def shape(a: Any, /) -> tuple[Any, ...]:
    """The size of each axis."""
    return asarray(a).shape


@implements(np.ndim)
def ndim(a: Any, /) -> int:
    """The number of axes."""
    return asarray(a).ndim


@implements(np.size)
def size(a: Any, /, axis: int | None = None) -> Any:
    """The number of elements, or the size of one axis."""
    return asarray(a).size if axis is None else asarray(a).shape[axis]
