"""Functions that reduce or scan along axes. Tensors and variables have them as methods."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from paddlet import _core, _dtypes, _sizes
from paddlet._array_methods import Axes, Axis
from paddlet._dtypes import DTypeLike
from paddlet._numpy_dispatch import implements
from paddlet._tensor import asarray


@implements(np.sum)
def sum(
    a: Any,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> Any:
    """The sum over some axes, or all. Integers give 64 bits, and floats are added in float64.

    >>> pl.sum([[1, 2], [3, 4]], axis=0)
    Tensor([4, 6], dtype=int64)
    """
    return _reduce("reduce_sum", a, axis, keepdims, out, dtype)


@implements(np.prod)
def prod(
    a: Any,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> Any:
    """The product over some axes, or all. Integers give 64 bits."""
    return _reduce("reduce_prod", a, axis, keepdims, out, dtype)


@implements(np.mean)
def mean(
    a: Any,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> Any:
    """The mean over some axes, or all. Integers give float32.

    >>> pl.mean([1, 2])
    Tensor(1.5, dtype=float32)
    """
    return _reduce("reduce_mean", a, axis, keepdims, out, dtype)


@implements(np.max, np.amax)
def max(a: Any, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
    """The greatest element over some axes, or all. A NaN wins."""
    return _reduce("reduce_max", a, axis, keepdims, out)


@implements(np.min, np.amin)
def min(a: Any, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
    """The least element over some axes, or all. A NaN wins."""
    return _reduce("reduce_min", a, axis, keepdims, out)


@implements(np.all)
def all(a: Any, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
    """Whether every element is non-zero, over some axes or all."""
    return _reduce("reduce_all", a, axis, keepdims, out)


@implements(np.any)
def any(a: Any, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
    """Whether any element is non-zero, over some axes or all."""
    return _reduce("reduce_any", a, axis, keepdims, out)


@implements(np.argmax)
def argmax(a: Any, /, axis: Axis = None, out: Any = None, *, keepdims: bool = False) -> Any:
    """Where the first greatest element is, along an axis or in the flattened array.

    >>> pl.argmax([[1, 9, 9], [5, 0, 2]], axis=1)
    Tensor([1, 0], dtype=int64)
    """
    x = asarray(a)
    return _core.argmax(x, _axis(axis, x.ndim), bool(keepdims), out)


@implements(np.argmin)
def argmin(a: Any, /, axis: Axis = None, out: Any = None, *, keepdims: bool = False) -> Any:
    """Where the first least element is, along an axis or in the flattened array."""
    x = asarray(a)
    return _core.argmin(x, _axis(axis, x.ndim), bool(keepdims), out)


@implements(np.cumsum)
def cumsum(a: Any, /, axis: Axis = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    """Running sums along an axis, or of the flattened array. Types are as for `sum`.

    >>> pl.cumsum([1, 2, 3])
    Tensor([1, 3, 6], dtype=int64)
    """
    x = asarray(a)
    return _core.cumsum(x, _axis(axis, x.ndim), _type_name(dtype), out)


def _reduce(
    type: str, a: Any, axis: Axes, keepdims: bool, out: Any, dtype: DTypeLike | None = None
) -> Any:
    x = asarray(a)
    axes = None if axis is None else normalize_axis_tuple(_sizes.as_shape(axis), x.ndim)
    return _core.reduce(x, type, axes, bool(keepdims), _type_name(dtype), out)


def _axis(axis: Axis, rank: int) -> int | None:
    """Raises NumPy's AxisError. A 0-D array counts as a vector."""
    index = None if axis is None else normalize_axis_index(_sizes.as_size(axis), rank or 1)
    return None if rank == 0 else index


def _type_name(dtype: DTypeLike | None) -> str | None:
    return None if dtype is None else _dtypes.name_of(dtype)
