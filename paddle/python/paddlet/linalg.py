"""NumPy's and the array API standard's linear algebra, without the decompositions."""

import math
from typing import Any, SupportsIndex

import numpy as np

from paddlet import _matrices, _sizes
from paddlet._array_methods import Axes
from paddlet._creation import zeros_like
from paddlet._dtypes import DTypeLike
from paddlet._elementwise import where
from paddlet._gradients import stop_gradient
from paddlet._linalg import cross, matmul, outer, tensordot, vecdot
from paddlet._manipulation import matrix_transpose, squeeze
from paddlet._numpy_dispatch import implements
from paddlet._operands import as_float, as_operand, axes_in, positions, promoted_floats
from paddlet._ops import absolute, isfinite
from paddlet._run_op import run_op

__all__ = [
    "cross",
    "det",
    "diagonal",
    "inv",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_transpose",
    "norm",
    "outer",
    "solve",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]


@implements(np.linalg.vector_norm)
def vector_norm(x: Any, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Any:
    """sum(|x| ** ord) ** (1 / ord), over some axes or all, with no overflow on the way."""
    given = as_float(x)
    axes = axes_in(axis, given.ndim)
    if ord == 2 and axes:
        return run_op("euclidean_norm", {"X": given}, {"dim": axes, "keep_dim": bool(keepdims)})
    sizes = absolute(given).astype("float64")
    if ord == 0:
        norms = (sizes != 0).sum(axes, keepdims=True)
    elif ord == 1 or 0 in _sizes.hints(given.shape):
        norms = sizes.sum(axes, keepdims=True)
    else:
        norms = (sizes.max if ord > 0 else sizes.min)(axes, keepdims=True)
        if not math.isinf(ord):
            unit = stop_gradient(where(isfinite(norms) & (norms > 0), norms, 1))
            norms = unit * _root(((sizes / unit) ** ord).sum(axes, keepdims=True), ord)
    return (norms if keepdims else squeeze(norms, axes)).astype(given._type_name)


def _root(total: Any, order: float) -> Any:
    """At 0 its gradient is 0, not infinite."""
    safe = where(total == 0, 1, total)
    return where(total == 0, 0 if order > 0 else math.inf, safe ** (1 / order))


@implements(np.linalg.matrix_norm)
def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: float | str = "fro") -> Any:
    """Each matrix's norm: "fro", or an extreme sum of a column (1, -1) or row (inf, -inf)."""
    return norm(x, ord, (-2, -1), keepdims)


@implements(np.linalg.norm)
def norm(x: Any, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False) -> Any:
    """`vector_norm` over one axis, or `matrix_norm` over two. The default is the length of all.

    >>> pl.linalg.norm([3, 4])
    Tensor(5.0, dtype=float32)
    """
    if ord is None:
        return vector_norm(x, axis=axis, keepdims=keepdims)
    array = as_float(x)
    axes = axes_in(axis, array.ndim)
    if ord == "fro" and len(axes) == 2:
        return vector_norm(array, axis=axes, keepdims=keepdims)
    if len(axes) == 1 and not isinstance(ord, str):
        return vector_norm(array, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) == 2 and ord in (2, -2, "nuc"):
        raise NotImplementedError(f"the matrix norm {ord!r} needs singular values")
    if len(axes) != 2 or isinstance(ord, str) or abs(ord) not in (1, math.inf):
        raise ValueError(f"there is no norm {ord!r} over {len(axes)} axes")
    sums = absolute(array).sum(axes[abs(ord) != 1], keepdims=True)
    return (sums.max if ord > 0 else sums.min)(axes, keepdims=keepdims)


def diagonal(x: Any, /, *, offset: SupportsIndex = 0) -> Any:
    """A diagonal of each matrix."""
    return _matrices.diagonal(x, offset, -2, -1)


def trace(x: Any, /, *, offset: SupportsIndex = 0, dtype: DTypeLike | None = None) -> Any:
    """The sum of a diagonal of each matrix."""
    return _matrices.trace(x, offset, -2, -1, dtype)


def _widened(type: str, x: Any) -> Any:
    """For an op that has no kernels for the 16-bit floats."""
    given = as_float(x)
    wide = given.astype("float32") if given.itemsize == 2 else given
    return run_op(type, {"Input": wide}).astype(given._type_name, copy=False)


def det(x: Any, /) -> Any:
    """The determinant of each matrix."""
    return _widened("determinant", x)


def inv(x: Any, /) -> Any:
    """The inverse of each matrix."""
    return _widened("inverse", x)


def solve(x1: Any, x2: Any, /) -> Any:
    """What `x1` must be multiplied by to give `x2`, which is one vector or matrices."""
    a, b = promoted_floats(x1, x2)
    solution = run_op("linear_solve", {"X": a, "Y": b[:, None] if b.ndim == 1 else b})
    return solution[..., 0] if b.ndim == 1 else solution


def matrix_power(x: Any, n: SupportsIndex, /) -> Any:
    """Each matrix to a whole power."""
    exponent = _sizes.as_size(n)
    base = inv(x) if exponent < 0 else as_operand(x)
    if base.ndim < 2 or _sizes.are_known_to_differ(base.shape[-2:-1], base.shape[-1:]):
        raise ValueError(f"the array has the shape {base.shape}; expected square matrices")
    base = base.reshape((*base.shape[:-1], base.shape[-2]))  # Checks symbolic sizes in the run.
    places = positions(base, base.shape[-1])
    result = where(places[:, None] == places, True, zeros_like(base))
    for step, bit in enumerate(f"{abs(exponent):b}".lstrip("0")):
        result = (
            base.copy() if step == 0 else result @ result @ base if bit == "1" else result @ result
        )
    return result
