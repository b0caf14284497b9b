"""The elementwise functions.

Each takes tensors, arrays, lists, numbers or variables, and broadcasts them. `out=` may have any
shape that they broadcast to, and any type of the result's kind or a higher one.
"""

from typing import Any

import numpy as np

from paddlet import _core
from paddlet._numpy_dispatch import implements
from paddlet._ufuncs import binary, unary

floor_divide = binary(
    "floor_divide",
    """The quotient, rounded down. An integer divisor of 0 gives 0.

    >>> pl.floor_divide([7, -7], 2)
    Tensor([ 3, -4], dtype=int64)
    >>> pl.floor_divide(1, 0.1)  # 0.1 is a little more than a tenth.
    9.0
    """,
)
remainder = mod = binary(
    "remainder",
    """What `floor_divide` leaves. It has the divisor's sign.

    >>> pl.remainder([7, -7], 4)
    Tensor([3, 1], dtype=int64)
    """,
)
trunc_divide = binary(
    "trunc_divide",
    """The quotient, rounded towards zero. An integer divisor of 0 raises ZeroDivisionError.

    >>> pl.trunc_divide([7, -7], 2)
    Tensor([ 3, -3], dtype=int64)
    """,
)
fmod = binary(
    "fmod",
    """C's remainder. It has the dividend's sign.

    >>> pl.fmod([7, -7], 4)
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
add = binary(
    "add",
    """`x1 + x2`. Integers wrap.

    >>> x = pl.asarray([1, 127], pl.int8)
    >>> pl.add(x, 1, out=x)
    Tensor([   2, -128], dtype=int8)
    """,
)
subtract = binary("subtract", "`x1 - x2`.")
multiply = binary("multiply", "`x1 * x2`.")
power = pow = binary("power", "`x1 ** x2`. An integer to a negative power raises ValueError.")
maximum = binary(
    "maximum",
    """The greater operand, or NaN if either is. +0 is greater than -0.

    >>> pl.maximum([np.nan, 1.0], 2.0)
    Tensor([nan, 2.0], dtype=float64)
    """,
)
minimum = binary("minimum", "The lesser operand, or NaN if either is. -0 is less than +0.")
fmax = binary("fmax", "The greater operand, skipping NaN.")
fmin = binary("fmin", "The lesser operand, skipping NaN.")

equal = binary("equal", "`x1 == x2`.")
not_equal = binary("not_equal", "`x1 != x2`.")
less = binary("less", "`x1 < x2`.")
less_equal = binary("less_equal", "`x1 <= x2`.")
greater = binary("greater", "`x1 > x2`.")
greater_equal = binary("greater_equal", "`x1 >= x2`.")

logical_and = binary("logical_and", "Whether both are non-zero.")
logical_or = binary("logical_or", "Whether either is non-zero.")
logical_xor = binary("logical_xor", "Whether just one is non-zero.")
logical_not = unary("logical_not", "Whether `x` is zero.")
bitwise_and = binary("bitwise_and", "`x1 & x2`.")
bitwise_or = binary("bitwise_or", "`x1 | x2`.")
bitwise_xor = binary("bitwise_xor", "`x1 ^ x2`.")
invert = bitwise_not = bitwise_invert = unary("invert", "`~x`.")

positive = unary("positive", "A copy of `x`.")
negative = unary("negative", "`-x`.")
absolute = abs = unary("absolute", "`abs(x)`.")
sign = unary("sign", "-1, 0 or 1, by the sign of `x`. NaN stays NaN.")
square = unary("square", "`x * x`.")
relu = unary("relu", "`maximum(x, 0)`.")
relu6 = unary("relu6", "`clip(x, 0, 6)`.")

floor = unary("floor", "`x` rounded down.")
ceil = unary("ceil", "`x` rounded up.")
trunc = unary("trunc", "`x` rounded towards zero.")
rint = unary("rint", "`x` rounded to the nearest whole number, with ties to even.")

reciprocal = unary("reciprocal", "`1 / x`. Integers give float32.")
sqrt = unary("sqrt", "The square root. Integers give float32.")
exp = unary("exp", "e to the power `x`, within 4 ULP.")
log = unary("log", "The natural logarithm, within 4 ULP.")
tanh = unary("tanh", "The hyperbolic tangent, within 4 ULP.")
erf = unary("erf", "The error function, within 4 ULP.")
sigmoid = unary("sigmoid", "`1 / (1 + exp(-x))`, within 4 ULP.")

isnan = unary("isnan", "Whether `x` is NaN.")
isinf = unary("isinf", "Whether `x` is infinite.")
isfinite = unary("isfinite", "Whether `x` is neither infinite nor NaN.")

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
    """`a` rounded to the nearest whole number, with ties to even. `decimals` must be 0.

    >>> pl.round([0.5, 1.5, 2.5])
    Tensor([0.0, 2.0, 2.0], dtype=float64)
    """
    if decimals != 0:
        raise ValueError(f"decimals is {decimals}; Paddlet rounds only to whole numbers")
    return rint(a, out)


@implements(np.clip)
def clip(
    a: Any,
    a_min: Any = None,
    a_max: Any = None,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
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
def where(condition: Any, x: Any, y: Any, /, out: Any = None) -> Any:
    """`x` where `condition` is non-zero, and `y` elsewhere.

    >>> x = pl.asarray([-1, 2])
    >>> pl.where(x < 0, 0, x)
    Tensor([0, 2], dtype=int64)
    """
    return _where(condition, x, y, out)
