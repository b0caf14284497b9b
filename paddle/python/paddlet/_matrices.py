"""Diagonals, triangles and grids."""

from typing import Any, SupportsIndex

import numpy as np

from paddlet import _sizes
from paddlet._creation import eye
from paddlet._devices import DeviceLike
from paddlet._dtypes import DTypeLike
from paddlet._manipulation import broadcast_arrays, broadcast_to, ravel
from paddlet._numpy_dispatch import implements
from paddlet._operands import axis_in
from paddlet._run_op import run_op
from paddlet._tensor import asarray


def identity(
    n: SupportsIndex, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Any:
    """A square `eye`."""
    return eye(n, dtype=dtype, device=device)


def _triangle(m: Any, k: SupportsIndex, *, is_lower: bool) -> Any:
    x = asarray(m)
    matrices = broadcast_to(x, x.shape * 2) if x.ndim == 1 else x
    return run_op("tril_triu", {"X": matrices}, {"diagonal": _sizes.as_size(k), "lower": is_lower})


@implements(np.tril)
def tril(m: Any, /, k: SupportsIndex = 0) -> Any:
    """Each matrix, with zeros above diagonal `k`."""
    return _triangle(m, k, is_lower=True)


@implements(np.triu)
def triu(m: Any, /, k: SupportsIndex = 0) -> Any:
    """Each matrix, with zeros below diagonal `k`."""
    return _triangle(m, k, is_lower=False)


@implements(np.diag)
def diag(v: Any, /, k: SupportsIndex = 0) -> Any:
    """A copy of a matrix's diagonal `k`, or a matrix with a vector there.

    >>> pl.diag([1, 2])
    Tensor([[1, 0],
            [0, 2]], dtype=int64)
    """
    return run_op("diag_v2", {"X": asarray(v)}, {"offset": _sizes.as_size(k)})


@implements(np.diagonal)
def diagonal(
    a: Any, /, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1
) -> Any:
    """A copy of a diagonal of two axes, along a new last axis."""
    x = asarray(a)
    axes = {"axis1": axis_in(axis1, x.ndim), "axis2": axis_in(axis2, x.ndim)}
    return run_op("diagonal", {"Input": x}, {"offset": _sizes.as_size(offset), **axes})


@implements(np.trace)
def trace(
    a: Any,
    /,
    offset: SupportsIndex = 0,
    axis1: SupportsIndex = 0,
    axis2: SupportsIndex = 1,
    dtype: DTypeLike | None = None,
) -> Any:
    """The sum of `diagonal`."""
    return diagonal(a, offset, axis1, axis2).sum(-1, dtype)


@implements(np.meshgrid)
def meshgrid(*arrays: Any, indexing: str = "xy") -> list[Any]:
    """Each vector along an axis of its own, repeated along the others. "xy" swaps the first two."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f'indexing is {indexing!r}; expected "xy" or "ij"')
    axes = list(range(len(arrays)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    vectors = [
        ravel(x)[(..., *[None] * (len(axes) - 1 - axis))]
        for x, axis in zip(arrays, axes, strict=True)
    ]
    return [grid.copy() for grid in broadcast_arrays(*vectors)]
