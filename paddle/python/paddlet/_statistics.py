"""Spreads, quantiles, differences and running totals."""

import math
from collections.abc import Callable
from typing import Any, SupportsIndex

import numpy as np

from paddlet import _library, _sizes
from paddlet._array_methods import Axes, Axis
from paddlet._dtypes import DTypeLike
from paddlet._elementwise import where
from paddlet._joining import concat, pad
from paddlet._manipulation import atleast_1d, broadcast_to, moveaxis, ravel
from paddlet._numpy_dispatch import implements
from paddlet._operands import (
    along,
    as_float,
    as_operand,
    as_operands,
    axes_in,
    axis_in,
    is_float,
    moved_to,
    promoted,
    promoted_floats,
    replaced,
)
from paddlet._ops import ceil, floor, isnan
from paddlet._reductions import cumsum
from paddlet._run_op import run_op
from paddlet._searching import sort
from paddlet._tensor import Tensor, asarray


def _spread(
    name: str, a: Any, axis: Axes, ddof: float, correction: float | None, keepdims: bool
) -> Any:
    if correction is not None and ddof != 0:
        raise ValueError("ddof and correction are both given; expected one")
    x = asarray(a)
    less = ddof if correction is None else correction
    axes = axes_in(axis, x.ndim)
    return _library.call(name, {"x": x}, axes=axes, correction=less, keepdims=bool(keepdims))


@implements(np.var)
def var(
    a: Any,
    /,
    axis: Axes = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    correction: float | None = None,
) -> Any:
    """The variance over some axes, or all. The divisor is the count less `ddof` or `correction`."""
    return _spread("var", a, axis, ddof, correction, keepdims)


@implements(np.std)
def std(
    a: Any,
    /,
    axis: Axes = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
    correction: float | None = None,
) -> Any:
    """The square root of `var`. Integers give float32.

    >>> pl.std([1, 3])
    Tensor(1.0, dtype=float32)
    """
    return _spread("std", a, axis, ddof, correction, keepdims)


@implements(np.ptp)
def ptp(a: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """The greatest element less the least."""
    return asarray(a).max(axis, keepdims=keepdims) - asarray(a).min(axis, keepdims=keepdims)


@implements(np.average)
def average(a: Any, /, axis: Axes = None, weights: Any = None, *, keepdims: bool = False) -> Any:
    """The weighted mean. The weights have the array's shape, or just its sizes along `axis`."""
    if weights is None:
        return asarray(a).mean(axis, keepdims=keepdims)
    x, shares = promoted_floats(a, weights)
    axes = axes_in(None if shares.ndim == x.ndim else axis, x.ndim)
    sizes = tuple(x.shape[i] for i in axes)
    if shares.ndim != len(axes) or _sizes.are_known_to_differ(shares.shape, sizes):
        raise ValueError(f"the weights have the shape {shares.shape}; expected {sizes}")
    padded = shares[(..., *[None] * (x.ndim - len(axes)))]
    shares = broadcast_to(moveaxis(padded, range(len(axes)), axes), x.shape)
    return (x * shares).sum(axis, keepdims=keepdims) / shares.sum(axis, keepdims=keepdims)


@implements(np.nansum)
def nansum(a: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """The sum of the elements that are not NaN."""
    x = asarray(a)
    return (where(isnan(x), 0, x) if is_float(x) else x).sum(axis, keepdims=keepdims)


@implements(np.nanmean)
def nanmean(a: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """The mean of the elements that are not NaN."""
    x = as_float(a)
    total = nansum(x.astype("float64"), axis, keepdims=keepdims)
    return (total / (~isnan(x)).sum(axis, keepdims=keepdims)).astype(x._type_name)


@implements(np.nanmax)
def nanmax(a: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """The greatest element that is not NaN, if there is one."""
    x = asarray(a)
    if not is_float(x):
        return x.max(axis, keepdims=keepdims)
    most = where(isnan(x), -math.inf, x).max(axis, keepdims=keepdims)
    return where(isnan(x).all(axis, keepdims=keepdims), math.nan, most)


@implements(np.nanmin)
def nanmin(a: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """The least element that is not NaN, if there is one."""
    x = asarray(a)
    return -nanmax(-x, axis, keepdims=keepdims) if is_float(x) else x.min(axis, keepdims=keepdims)


@implements(np.median)
def median(a: Any, /, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """The middle element, or the mean of the two. A NaN wins, and integers give float32."""
    x = as_float(a)
    axes = axes_in(axis, x.ndim)
    if 0 in _sizes.hints(x.shape):
        return x.mean(axes, keepdims=keepdims)
    return (
        run_op("median", {"X": x}, {"axis": axes, "keepdim": bool(keepdims)}) if axes else x.copy()
    )


@implements(np.quantile)
def quantile(a: Any, q: Any, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """The value with the share `q` of the elements below it, by linear interpolation.

    The result has the axes of `q` first. A NaN wins, and integers give float32.
    """
    x = as_float(a)
    x, shares = as_operands([x, moved_to(asarray(q, "float64"), x)])
    if isinstance(shares, Tensor) and not ((shares >= 0) & (shares <= 1)).all():
        raise ValueError(f"q is {q}; expected shares from 0 to 1, or percentages up to 100")
    axes = axes_in(axis, x.ndim)
    kept = [1 if i in axes else n for i, n in enumerate(x.shape) if keepdims or i not in axes]
    count = math.prod(x.shape[i] for i in axes)
    rows = sort(moveaxis(x, axes, range(len(axes))).reshape(count, *kept), 0)
    place = shares * (count - 1)
    low, high = (
        rows[ravel(side(place)).astype("int64")].reshape(*shares.shape, *kept)
        for side in (floor, ceil)
    )
    weight = (place - floor(place))[(..., *[None] * len(kept))]
    between = where(low == high, low, low + (high.astype("float64") - low) * weight)
    return where(isnan(rows[-1]), math.nan, between).astype(x._type_name)


@implements(np.percentile)
def percentile(a: Any, q: Any, axis: Axes = None, *, keepdims: bool = False) -> Any:
    """`quantile`, with `q` from 0 to 100."""
    return quantile(a, asarray(q, "float64") / 100, axis, keepdims=keepdims)


@implements(np.diff)
def diff(
    a: Any,
    /,
    n: SupportsIndex = 1,
    axis: SupportsIndex = -1,
    prepend: Any = None,
    append: Any = None,
) -> Any:
    """Each element less the one before along an axis, `n` times. Bools say if they differ."""
    x = as_operand(a)
    axis, n = axis_in(axis, x.ndim), _sizes.as_size(n)
    if n < 0:
        raise ValueError(f"n is {n}; expected 0 or more")
    parts = promoted(part for part in (prepend, x, append) if part is not None)
    if n > 0 and len(parts) > 1:
        x = concat(
            (p if p.ndim else broadcast_to(p, replaced(x.shape, axis, 1)) for p in parts), axis
        )
    for _ in range(n):
        later, earlier = along(x, axis, slice(1, None)), along(x, axis, slice(None, -1))
        x = later != earlier if x._type_name == "bool" else later - earlier
    return x


@implements(np.cumprod)
def cumprod(a: Any, /, axis: Axis = None, dtype: DTypeLike | None = None) -> Any:
    """Running products along an axis, or of the flattened array. Types are as for `prod`."""
    x = ravel(a) if axis is None else atleast_1d(a)
    if dtype is None and not is_float(x):
        dtype = "uint64" if x._type_name.startswith("u") else "int64"
    x = asarray(x, dtype)
    # Narrower integers wrap as the low bits of these do.
    wide = x if is_float(x) else x.astype("int64", copy=False)
    products = run_op("cumprod", {"X": wide}, {"dim": axis_in(axis or 0, x.ndim)})
    return products.astype(x._type_name, copy=False)


def _cumulative(
    scan: Callable[..., Any], initial: int | None, a: Any, axis: Axis, dtype: DTypeLike | None
) -> Any:
    x = atleast_1d(a)
    if axis is None and x.ndim > 1:
        raise ValueError(f"the array has {x.ndim} axes, so an axis must be given")
    axis = axis_in(axis or 0, x.ndim)
    totals = scan(x, axis, dtype)
    widths = [(int(i == axis), 0) for i in range(x.ndim)]
    return totals if initial is None else pad(totals, widths, constant_values=initial)


@implements(np.cumulative_sum)
def cumulative_sum(
    x: Any, /, *, axis: Axis = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Any:
    """The array API standard's `cumsum`, which can start with the empty sum."""
    return _cumulative(cumsum, 0 if include_initial else None, x, axis, dtype)


@implements(np.cumulative_prod)
def cumulative_prod(
    x: Any, /, *, axis: Axis = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Any:
    """The array API standard's `cumprod`, which can start with the empty product."""
    return _cumulative(cumprod, 1 if include_initial else None, x, axis, dtype)
