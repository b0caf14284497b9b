"""The elementwise functions that are more than one op. `_ops` has the others.

Each takes tensors, arrays, lists, numbers or variables, and broadcasts them. `out=` may have any
shape that they broadcast to, and any type of the result's kind or a higher one.
"""

from typing import Any

import numpy as np

from paddlet import _core
from paddlet._numpy_dispatch import implementation_of, implements
from paddlet._ops import maximum, minimum, rint
from paddlet._tensor import asarray
from paddlet._ufuncs import binary, unary

trunc_divide = binary(
    "trunc_divide",
    """The quotient, rounded towards zero. An integer divisor of 0 raises ZeroDivisionError.

    >>> pl.trunc_divide([7, -7], 2)
    Tensor([ 3, -3], dtype=int64)
    """,
)
divide = true_divide = binary(
    "divide",
    """`x1 / x2`. Integers give float32.

    >>> pl.divide([7, -7], 2)
    Tensor([ 3.5, -3.5], dtype=float32)
    """,
)
positive = unary("positive", "A copy of `x`.")

_divmod = _core.Function("divmod")
_clip = _core.Function("clip")
_where = _core.Function("where")


@implements(np.divmod)
def divmod(x1: Any, x2: Any, /, *, out: tuple[Any, Any] | None = None) -> Any:
    """`floor_divide` and `remainder` together.

    >>> pl.divmod(-7, 2)
    (-4, 1)
    """
    return _divmod(x1, x2, out)


@implements(np.round, np.around)
def round(a: Any, decimals: int = 0, out: Any = None) -> Any:
    """`a` rounded to so many decimals, which may be negative. Ties go to even.

    >>> pl.round([0.5, 1.5, 2.5])
    Tensor([0.0, 2.0, 2.0], dtype=float64)
    >>> pl.round(1250, -2)
    1200
    """
    x = asarray(a)
    is_float = "float" in x._type_name
    if decimals == 0 or (decimals > 0 and not is_float):
        return rint(a, out)
    wide = x if x._type_name == "float32" else x.astype("float64", copy=False)
    power = 10.0 ** abs(decimals)
    rounded = rint(wide * power) / power if decimals > 0 else rint(wide / power) * power
    result = positive(rounded.astype(x._type_name), out)
    return result.item() if type(a) in (int, float) and out is None else result


@implements(np.clip)
def clip(
    a: Any,
    min: Any = None,
    max: Any = None,
    out: Any = None,
    *,
    a_min: Any = None,
    a_max: Any = None,
) -> Any:
    """`minimum(maximum(a, min), max)`. A bound of None is not applied.

    >>> pl.clip([-1, 3, 9], 0, 6)
    Tensor([0, 3, 6], dtype=int64)
    """
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise ValueError("a bound is given twice")
    low = a_min if min is None else min
    high = a_max if max is None else max
    if isinstance(low, int) or isinstance(high, int):
        low, high = _bounds_that_can_bind(a, low, high)
    if low is None:
        return positive(a, out) if high is None else minimum(a, high, out)
    return maximum(a, low, out) if high is None else _clip(a, low, high, out)


def _bounds_that_can_bind(a: Any, low: Any, high: Any) -> tuple[Any, Any]:
    """Drops a Python int that is beyond the range of an integer array, as NumPy does."""
    dtype = getattr(a, "dtype", None)
    if not isinstance(dtype, np.dtype) or dtype.kind not in "iu":
        return low, high
    limits = np.iinfo(dtype)
    is_too_low = isinstance(low, int) and low < limits.min
    is_too_high = isinstance(high, int) and high > limits.max
    return None if is_too_low else low, None if is_too_high else high


@implements(np.where)
def where(condition: Any, x: Any = None, y: Any = None, /, out: Any = None) -> Any:
    """`x` where `condition` is non-zero, and `y` elsewhere. Without them it is `nonzero`.

    >>> x = pl.asarray([-1, 2])
    >>> pl.where(x < 0, 0, x)
    Tensor([0, 2], dtype=int64)
    """
    if x is None and y is None:
        return implementation_of(np.nonzero)(condition)
    return _where(condition, x, y, out)
