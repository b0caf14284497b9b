"""Functions of an array's shape and type."""

from typing import Any

import numpy as np

from paddlet import _sizes
from paddlet._dtypes import DTypeLike
from paddlet._numpy_dispatch import implements
from paddlet._program import Variable
from paddlet._run_op import run_op
from paddlet._sizes import ShapeLike
from paddlet._tensor import asarray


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
    if isinstance(array, Variable):
        return run_op("expand_v2", {"X": array}, {"shape": _sizes.as_shape(shape)})
    return asarray(array)._broadcast_to(_sizes.as_shape(shape))


@implements(np.tile)
def tile(A: Any, /, reps: ShapeLike, *, out: Any = None) -> Any:
    """Copies of the array, laid side by side.

    >>> pl.tile([1, 2], 2)
    Tensor([1, 2, 1, 2], dtype=int64)
    """
    return run_op("tile", {"X": A}, {"repeat_times": _sizes.as_shape(reps)}, out)


implements(np.shape)(lambda a: a.shape)
implements(np.ndim)(lambda a: a.ndim)
implements(np.size)(lambda a, axis=None: a.size if axis is None else a.shape[axis])
