"""What each elementwise function should give: NumPy's answer, corrected by differences.py."""

import mpmath
import numpy as np

import differences
from differences import is_number, kind
from samples import BOOL, FLOATS, INTEGERS

EXTREMES = ["maximum", "minimum", "fmax", "fmin"]
DIVISIONS = ["divide", "floor_divide", "remainder", "fmod", "trunc_divide"]
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
LOGICAL = ["logical_and", "logical_or", "logical_xor"]
BITWISE = ["bitwise_and", "bitwise_or", "bitwise_xor"]
BINARY = ["add", "subtract", "multiply", "power"]
BINARY += EXTREMES + DIVISIONS + COMPARISONS + LOGICAL + BITWISE

TRANSCENDENTAL = ["exp", "log", "tanh", "erf", "sigmoid"]
UNARY = ["positive", "negative", "absolute", "sign", "square", "relu", "relu6", "reciprocal"]
UNARY += ["sqrt", "floor", "ceil", "trunc", "rint", "isnan", "isinf", "isfinite"]
UNARY += ["logical_not", "invert", *TRANSCENDENTAL]

ARITY = dict.fromkeys(UNARY, 1) | dict.fromkeys(BINARY, 2) | {"clip": 3, "where": 3}

# Those that NumPy refuses for bools, or answers in int8.
WIDENS_BOOLS = ["power", "floor_divide", "remainder", "fmod", "trunc_divide", "square", "positive"]


def expected(name, *operands):
    """The function's result for arrays and Python numbers, or the class of its error."""
    with differences.without_warnings():
        plain = [x if is_number(x) else differences.plain_nans(native(x)) for x in operands]
        try:
            if name == "where":
                return _where(*plain)
            if name == "clip":
                return _clip(*plain)
            return np.asarray((_unary if len(plain) == 1 else _binary)(name, *plain))
        except (TypeError, ValueError, OverflowError, ZeroDivisionError) as error:
            return next(each for each in type(error).__mro__ if each.__module__ == "builtins")


def ulps(name, result):
    """How far from `expected` a result may be."""
    is_inexact = name in [*TRANSCENDENTAL, "power"] and result.dtype in FLOATS
    return differences.allowed_ulps(result.dtype) if is_inexact else 0


def native(array):
    array = np.asarray(array)
    if array.dtype.isnative:
        return array
    return array.byteswap().view(array.dtype.newbyteorder())


def _result_type(x, y):
    if is_number(x) or is_number(y):
        number, other = (x, y) if is_number(x) else (y, x)
        dtype = _result_type(other, np.False_) if is_number(other) else other.dtype
        if kind(number) <= kind(dtype):
            return dtype
        return differences.default_float() if kind(number) == 2 else np.result_type(dtype, number)
    differences.refuse_unholdable(x.dtype, y.dtype)
    return differences.promote(x.dtype, y.dtype)


def _convert(dtype, *operands):
    """The operands in the type that a result of `dtype` is computed in."""
    if not all(differences.fits(each, dtype) for each in operands):
        raise OverflowError
    compute = differences.compute_type(dtype, *operands)
    arrays = (differences.number_as(x, dtype) if is_number(x) else x for x in operands)
    return [array.astype(compute) for array in arrays]


def _binary(name, x, y):
    if name in LOGICAL:
        return getattr(np, name)(*(bool(each) if is_number(each) else each for each in (x, y)))
    if name == "divide" and max(kind(x), kind(y)) < 2:
        dtype = differences.default_float()
    else:
        dtype = _result_type(x, y)
    if name in COMPARISONS:
        return _compare(getattr(np, name), dtype, x, y)
    if name in BITWISE and dtype in FLOATS:
        raise TypeError

    x, y = _convert(dtype, x, y)
    function = _trunc_divide if name == "trunc_divide" else getattr(np, name)
    if dtype == BOOL and name in WIDENS_BOOLS:
        return differences.on_bools(function, x, y)
    if name == "power" and dtype in FLOATS:
        return _rounded(_power(*np.broadcast_arrays(_wide(x), _wide(y))), dtype)
    if name == "trunc_divide" and dtype in FLOATS:
        return np.trunc(np.divide(x, y).astype(dtype))
    result = function(x, y)
    if name in EXTREMES and dtype in FLOATS:
        result = differences.order_zeros(name, x, y, result)
    return result.astype(dtype)


def _compare(function, dtype, x, y):
    if differences.fits(x, dtype) and differences.fits(y, dtype):
        return function(*_convert(dtype, x, y))
    exact = [each if is_number(each) else _python_numbers(each) for each in (x, y)]
    return np.asarray(function(*(np.array(each, object) for each in exact)), bool)


def _python_numbers(array):
    return array.astype(float if array.dtype in FLOATS else array.dtype).astype(object)


def _power(x, y):
    # glibc's powl takes -inf to the power -2^63 for inf.
    return np.where(np.isinf(x), np.power(x.astype(float), y.astype(float)), np.power(x, y))


def _trunc_divide(x, y):
    if not np.broadcast_arrays(x, y)[1].all():
        raise ZeroDivisionError
    return (x - np.fmod(x, y)) // y


def _unary(name, x):
    if name == "relu":
        return _binary("maximum", x, np.zeros((), x.dtype))
    if name == "relu6":
        return _binary("minimum", _unary("relu", x), np.array(6).astype(x.dtype))
    if name == "sign":
        return differences.sign(x)
    if name == "rint":
        return differences.rint(x)
    if x.dtype == BOOL and name in WIDENS_BOOLS:
        return differences.on_bools(getattr(np, name), x)
    if x.dtype not in FLOATS and name in ["sqrt", "reciprocal", *TRANSCENDENTAL]:
        x = x.astype(differences.default_float())
    if name == "erf":
        return _rounded(_erf(x), x.dtype)
    if name == "sigmoid":
        return _rounded(1 / (1 + np.exp(-_wide(x))), x.dtype)
    if name in TRANSCENDENTAL:
        return _rounded(getattr(np, name)(_wide(x)), x.dtype)
    return getattr(np, name)(x)


def _wide(x):
    return x.astype(np.float64).astype(np.longdouble)


def _rounded(wide, dtype):
    return np.asarray(wide).astype(np.float64).astype(dtype)


@mpmath.workprec(80)
def _erf(x):
    # Beyond 7 it is 1 to 75 bits.
    within = np.clip(x.astype(float), -7, 7)
    magnitudes = [float(mpmath.erf(abs(value))) for value in within.ravel().tolist()]
    return np.copysign(np.reshape(magnitudes, x.shape), within)


def _clip(x, low, high):
    x = np.asarray(x)
    if x.dtype in INTEGERS:  # As in NumPy, a Python int that cannot bind is dropped.
        if type(low) is int and low < np.iinfo(x.dtype).min:
            low = x
        if type(high) is int and high > np.iinfo(x.dtype).max:
            return np.asarray(_binary("maximum", x, low))
    return np.asarray(_binary("minimum", np.asarray(_binary("maximum", x, low)), high))


def _where(condition, x, y):
    dtype = _result_type(x, y)
    return np.where(np.asarray(condition, bool), *_convert(dtype, x, y)).astype(dtype)
