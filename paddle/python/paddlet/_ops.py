"""The functions that are one op each.

Written by scripts/generate from the op records. Do not edit.
"""

from typing import Any

from paddlet._numpy_dispatch import implements_namesake
from paddlet._run_op import run_op
from paddlet._ufuncs import binary, unary

absolute = abs = unary("absolute", """|x|.""")
add = binary(
    "add",
    """x1 + x2.

    Integers wrap.

    >>> x = pl.asarray([1, 127], pl.int8)
    >>> pl.add(x, 1, out=x)
    Tensor([   2, -128], dtype=int8)
    """,
)
arccos = acos = unary("arccos", """The arc cosine of x. Within 4 ULP.""")
arccosh = acosh = unary("arccosh", """The inverse of cosh. Within 4 ULP.""")
arcsin = asin = unary("arcsin", """The arc sine of x. Within 4 ULP.""")
arcsinh = asinh = unary("arcsinh", """The inverse of sinh. Within 4 ULP.""")
arctan = atan = unary("arctan", """The arc tangent of x. Within 4 ULP.""")
arctan2 = atan2 = binary(
    "arctan2",
    """The arc tangent of x1 / x2, in the quadrant of the point (x2, x1). Within 4 ULP.""",
)
arctanh = atanh = unary("arctanh", """The inverse of tanh. Within 4 ULP.""")
bitwise_and = binary("bitwise_and", """x1 & x2.""")
bitwise_or = binary("bitwise_or", """x1 | x2.""")
bitwise_xor = binary("bitwise_xor", """x1 ^ x2.""")
ceil = unary("ceil", """x rounded up.""")
copysign = binary("copysign", """x1 with the sign of x2.""")
cos = unary("cos", """The cosine of x. Within 4 ULP.""")
cosh = unary("cosh", """The hyperbolic cosine of x. Within 4 ULP.""")
digamma = unary("digamma", """The derivative of lgamma.""")
equal = binary("equal", """x1 == x2.""")
erf = unary("erf", """The error function of x. Within 4 ULP.""")
erfc = unary("erfc", """1 - erf(x), accurate also where x is large. Within 8 ULP.""")
erfinv = unary("erfinv", """The inverse of erf.""")
exp = unary("exp", """e to the power x. Within 4 ULP.""")
expm1 = unary("expm1", """exp(x) - 1, accurate also where x is near 0. Within 4 ULP.""")
floor = unary("floor", """x rounded down.""")
floor_divide = binary(
    "floor_divide",
    """x1 / x2, rounded down.

    An integer divisor of 0 gives 0.

    >>> pl.floor_divide([7, -7], 2)
    Tensor([ 3, -4], dtype=int64)
    >>> pl.floor_divide(1, 0.1)  # 0.1 is a little more than a tenth.
    9.0
    """,
)
fmax = binary("fmax", """The greater of x1 and x2, skipping NaN.""")
fmin = binary("fmin", """The lesser of x1 and x2, skipping NaN.""")
fmod = binary(
    "fmod",
    """The remainder of x1 / x2, with x1's sign.

    >>> pl.fmod([7, -7], 4)
    Tensor([ 3, -3], dtype=int64)
    """,
)
greater = binary("greater", """x1 > x2.""")
greater_equal = binary("greater_equal", """x1 >= x2.""")
i0 = unary("i0", """The modified Bessel function of order 0.""")
invert = bitwise_not = bitwise_invert = unary("invert", """~x; on bools, not x.""")
isfinite = unary("isfinite", """Whether x is neither infinite nor NaN.""")
isinf = unary("isinf", """Whether x is infinite.""")
isnan = unary("isnan", """Whether x is NaN.""")
left_shift = bitwise_left_shift = binary(
    "left_shift",
    """x1 << x2. A count out of range shifts all bits out.""",
)
less = binary("less", """x1 < x2.""")
less_equal = binary("less_equal", """x1 <= x2.""")
lgamma = unary("lgamma", """The logarithm of the size of the gamma function.""")
log = unary("log", """The natural logarithm of x. Within 4 ULP.""")
log10 = unary("log10", """The logarithm of x to base 10. Within 4 ULP.""")
log1p = unary("log1p", """log(1 + x), accurate also where x is near 0. Within 4 ULP.""")
log2 = unary("log2", """The logarithm of x to base 2. Within 4 ULP.""")
logical_and = binary("logical_and", """Whether x1 and x2 are both non-zero.""")
logical_not = unary("logical_not", """Whether x is zero.""")
logical_or = binary("logical_or", """Whether x1 or x2 is non-zero.""")
logical_xor = binary("logical_xor", """Whether just one of x1 and x2 is non-zero.""")
maximum = binary(
    "maximum",
    """The greater of x1 and x2, or NaN if either is.

    +0 is greater than -0.

    >>> pl.maximum([np.nan, 1.0], 2.0)
    Tensor([nan, 2.0], dtype=float64)
    """,
)
minimum = binary(
    "minimum",
    """The lesser of x1 and x2, or NaN if either is.

    -0 is less than +0.
    """,
)
multiply = binary("multiply", """x1 * x2.""")
negative = unary("negative", """-x.""")
not_equal = binary("not_equal", """x1 != x2.""")
power = pow = binary(
    "power",
    """x1 to the power x2.

    An integer to a negative power raises ValueError.
    """,
)
reciprocal = unary(
    "reciprocal",
    """1 / x.

    Integers give float32.
    """,
)
relu = unary("relu", """max(x, 0).""")
relu6 = unary("relu6", """min(max(x, 0), 6).""")
remainder = mod = binary(
    "remainder",
    """The remainder of x1 / x2, with x2's sign.

    It is what `floor_divide` leaves.

    >>> pl.remainder([7, -7], 4)
    Tensor([3, 1], dtype=int64)
    """,
)
right_shift = bitwise_right_shift = binary(
    "right_shift",
    """x1 >> x2. A count out of range shifts all bits out.""",
)
rint = unary("rint", """x rounded to nearest, ties to even.""")
rsqrt = unary("rsqrt", """1 / sqrt(x).""")
sigmoid = unary("sigmoid", """1 / (1 + exp(-x)). Within 4 ULP.""")
sign = unary("sign", """-1, 0 or 1, by x's sign; NaN stays NaN.""")
sin = unary("sin", """The sine of x. Within 4 ULP.""")
sinh = unary("sinh", """The hyperbolic sine of x. Within 4 ULP.""")
sqrt = unary(
    "sqrt",
    """The square root of x.

    Integers give float32.
    """,
)
square = unary("square", """x * x.""")
subtract = binary("subtract", """x1 - x2.""")
tan = unary("tan", """The tangent of x. Within 4 ULP.""")
tanh = unary("tanh", """The hyperbolic tangent of x. Within 4 ULP.""")
trunc = unary("trunc", """x rounded towards zero.""")


@implements_namesake
def top_k(x: Any, k: int = 1, axis: int = -1, largest: bool = True) -> tuple[Any, ...]:
    """The k greatest elements in order, and where they are. NaN is the greatest, and of equals
    the first wins.

    k: How many elements to take.
    axis: The axis to search along.
    largest: Whether to take the greatest elements, or the least.

    >>> pl.top_k([5, 9, 7], 2)
    (Tensor([9, 7], dtype=int64), Tensor([1, 2], dtype=int64))
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"k": k, "axis": axis, "largest": largest}
    return tuple(run_op("top_k_v2", inputs, attrs, outputs=["Out", "Indices"]))
