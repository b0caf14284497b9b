"""Elementwise functions that are written over others. They take `out=` as those do."""

import math
from typing import Any

import numpy as np

from paddlet._creation import zeros_like
from paddlet._elementwise import positive, where
from paddlet._numbers import is_number
from paddlet._numpy_dispatch import implements
from paddlet._operands import as_float, is_float, promoted
from paddlet._ops import (
    absolute,
    copysign,
    exp,
    isfinite,
    isinf,
    isnan,
    log1p,
    sqrt,
)
from paddlet._tensor import Tensor, asarray
from paddlet._type_functions import finfo


def _floats(*operands: Any) -> list[Any]:
    are_numbers = all(map(is_number, operands))
    return [as_float(x, "float64" if are_numbers else "float32") for x in promoted(operands)]


def _delivered(result: Any, out: Any, *operands: Any) -> Any:
    """Python numbers give a Python number."""
    if out is not None:
        return positive(result, out)
    are_numbers = all(map(is_number, operands))
    return result.item() if are_numbers and isinstance(result, Tensor) else result


def _ordered(x: Any, y: Any, x_is_first: Any) -> tuple[Any, Any]:
    """In float64. At a tie, `maximum` and `minimum` would lose the second derivative."""
    a, b = x.astype("float64"), y.astype("float64")
    return where(x_is_first, a, b), where(x_is_first, b, a)


@implements(np.hypot)
def hypot(x1: Any, x2: Any, /, out: Any = None) -> Any:
    """sqrt(x1**2 + x2**2), with no overflow on the way."""
    x, y = _floats(x1, x2)
    longer, shorter = _ordered(x, y, absolute(x) > absolute(y))
    ratio = shorter / where(longer == 0, 1, longer)
    length = where(isinf(x) | isinf(y), math.inf, absolute(longer) * sqrt(1 + ratio * ratio))
    return _delivered(length.astype(x._type_name), out, x1, x2)


@implements(np.logaddexp)
def logaddexp(x1: Any, x2: Any, /, out: Any = None) -> Any:
    """log(exp(x1) + exp(x2)), with no overflow on the way."""
    x, y = _floats(x1, x2)
    high, low = _ordered(x, y, x > y)
    gap = where(isinf(high) & (low == high), 0, low - high)
    return _delivered((high + log1p(exp(gap))).astype(x._type_name), out, x1, x2)


@implements(np.signbit)
def signbit(x: Any, /, out: Any = None) -> Any:
    """Whether the sign is negative, as that of -0.0 is."""
    return _delivered(copysign(1, *_floats(x)) < 0, out, x)


@implements(np.nextafter)
def nextafter(x1: Any, x2: Any, /, out: Any = None) -> Any:
    """The float that comes after `x1` on the way to `x2`."""
    x, y = _floats(x1, x2)
    info = finfo(x)
    direction = where(y > x, 1, -1).astype(x._type_name)
    # A little over half a spacing rounds to a whole one, from either side of a power of 2. The
    # scale keeps that step out of the subnormals.
    scale = where(absolute(x) < 1, 2 / info.eps, zeros_like(x) + 1)
    step = absolute(x * scale) * (info.eps / 2 * (1 + info.eps))
    moved = (x * scale + direction * step) / scale
    is_tiny = absolute(x) < 2 * info.smallest_normal
    moved = where(is_tiny, x + direction * info.smallest_subnormal, moved)
    moved = copysign(where(isinf(x), info.max, moved), where(x == 0, direction, x))
    return _delivered(where(isnan(y) | (x == y), y, moved), out, x1, x2)


@implements(np.deg2rad, np.radians)
def deg2rad(x: Any, /, out: Any = None) -> Any:
    """Degrees as radians."""
    return _delivered(_floats(x)[0] * (math.pi / 180), out, x)


@implements(np.rad2deg, np.degrees)
def rad2deg(x: Any, /, out: Any = None) -> Any:
    """Radians as degrees."""
    return _delivered(_floats(x)[0] * (180 / math.pi), out, x)


@implements(np.exp2)
def exp2(x: Any, /, out: Any = None) -> Any:
    """2 to the power `x`."""
    return _delivered(2 ** _floats(x)[0], out, x)


@implements(np.conjugate)
def conj(x: Any, /, out: Any = None) -> Any:
    """A copy, since every number is real."""
    return positive(x, out)


@implements(np.real)
def real(x: Any, /) -> Any:
    """The array itself, since every number is real."""
    return asarray(x)


@implements(np.imag)
def imag(x: Any, /) -> Any:
    """Zeros, since every number is real."""
    return zeros_like(x)


@implements(np.nan_to_num)
def nan_to_num(
    x: Any, /, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Any:
    """A copy with numbers for NaN and the infinities: by default 0, and the type's limits."""
    array = asarray(x)
    if not is_float(array):
        return array.copy()
    high = finfo(array).max if posinf is None else posinf
    low = finfo(array).min if neginf is None else neginf
    bounded = where(array == math.inf, high, where(array == -math.inf, low, array))
    return where(isnan(array), nan, bounded)


@implements(np.isclose)
def isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Any:
    """Whether |a - b| <= atol + rtol * |b|."""
    x, y = (as_float(each, "float64") for each in promoted([a, b]))
    is_close = ((absolute(x - y) <= atol + rtol * absolute(y)) & isfinite(y)) | (x == y)
    return _delivered(is_close | (isnan(x) & isnan(y)) if equal_nan else is_close, None, a, b)


def _answer(all_hold: Any) -> Any:
    return bool(all_hold) if isinstance(all_hold, Tensor) else all_hold


@implements(np.allclose)
def allclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Any:
    """Whether `isclose` holds throughout: a bool, or in a program a variable."""
    return _answer(asarray(isclose(a, b, rtol, atol, equal_nan)).all())


@implements(np.array_equal)
def array_equal(a: Any, b: Any, /, equal_nan: bool = False) -> Any:
    """Whether the shapes and the elements are equal: a bool, or in a program a variable."""
    x, y = asarray(a), asarray(b)
    if x.shape != y.shape:
        return False
    return _answer(((x == y) | (isnan(x) & isnan(y)) if equal_nan else x == y).all())
