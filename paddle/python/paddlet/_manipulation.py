"""Functions of an array's shape and type."""

from typing import Any

import numpy as np

from paddlet import _sizes
from paddlet._dtypes import DTypeLike
from paddlet._numpy_dispatch import implements
from paddlet._run_op import run_with_sizes
from paddlet._sizes import ShapeLike
from paddlet._tensor import asarray
from paddlet._variable import Variable


@implements(np.astype)
def astype(x: Any, dtype: DTypeLike, /, *, copy: bool = True) -> Any:
    """The elements in another type; see `Tensor.astype`."""
    return asarray(x).astype(dtype, copy=copy)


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


implements(np.shape)(lambda a: a.shape)
implements(np.ndim)(lambda a: a.ndim)
implements(np.size)(lambda a, axis=None: a.size if axis is None else a.shape[axis])
