"""Functions that reduce or scan along axes. Tensors and variables have them as methods."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from paddlet import _dtypes, _sizes
from paddlet._dtypes import DTypeLike
from paddlet._numpy_dispatch import implements
from paddlet._reduction_methods import Axes, Axis
from paddlet._run_op import run_op
from paddlet._tensor import Tensor, asarray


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
    x = _dense(a)
    return run_op("arg_max", {"X": x}, _along(axis, x.ndim) | {"keepdims": bool(keepdims)}, out)


@implements(np.argmin)
def argmin(a: Any, /, axis: Axis = None, out: Any = None, *, keepdims: bool = False) -> Any:
    """Where the first least element is, along an axis or in the flattened array."""
    x = _dense(a)
    return run_op("arg_min", {"X": x}, _along(axis, x.ndim) | {"keepdims": bool(keepdims)}, out)


@implements(np.cumsum)
def cumsum(a: Any, /, axis: Axis = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
    """Running sums along an axis, or of the flattened array. Types are as for `sum`.

    >>> pl.cumsum([1, 2, 3])
    Tensor([1, 3, 6], dtype=int64)
    """
    x = _dense(a)
    return run_op("cumsum", {"X": x}, _along(axis, x.ndim) | _typed("dtype", dtype), out)


def _reduce(
    type: str, a: Any, axis: Axes, keepdims: bool, out: Any, dtype: DTypeLike | None = None
) -> Any:
    x = _dense(a)
    axes = () if axis is None else normalize_axis_tuple(_sizes.as_shape(axis), x.ndim)
    if axis is not None and not axes:
        # To the op, no axes means all. Reducing a new one gives what NumPy means.
        x = run_op("reshape2", {"X": x}, {"shape": [0] * x.ndim + [1]})
        axes, keepdims = (x.ndim - 1,), False
    attrs = {"dim": axes, "keep_dim": bool(keepdims)} | _typed("out_dtype", dtype)
    return run_op(type, {"X": x}, attrs, out)


def _dense(a: Any) -> Any:
    """The op would make this copy too, but its plan would then keep the memory."""
    x = asarray(a)
    return x.copy() if isinstance(x, Tensor) and not x._is_contiguous else x


def _along(axis: Axis, rank: int) -> dict[str, Any]:
    """As in NumPy, a 0-D array counts as a vector."""
    index = None if axis is None else normalize_axis_index(_sizes.as_size(axis), rank or 1)
    return {"flatten": True} if index is None or rank == 0 else {"axis": index}


def _typed(attribute: str, dtype: DTypeLike | None) -> dict[str, Any]:
    return {} if dtype is None else {attribute: _dtypes.name_of(dtype)}
