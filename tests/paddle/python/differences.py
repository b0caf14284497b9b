"""Every deliberate difference from NumPy, as a correction to what NumPy does.

The titles are the headings of docs/differences-from-numpy.md. No other test may expect anything
but NumPy's answer, where NumPy has one.
"""

import math

import numpy as np

from samples import BFLOAT16, FLOATS, INTEGERS

FLOAT32 = np.dtype("float32")
TITLES = []


def difference(title):
    TITLES.append(title)
    return lambda function: function


def kind(operand):
    """Of a dtype, an array or a Python number: 0 for bool, 1 for an integer, 2 for a float."""
    dtype = np.dtype(type(operand)) if is_number(operand) else np.result_type(operand)
    return 2 if dtype in FLOATS else 1 if dtype in INTEGERS else 0


def is_number(operand):
    return type(operand) in (bool, int, float)


@difference("An integer with a float gives the float's type")
def promote(a, b):
    return max(a, b, key=kind) if (a in FLOATS) != (b in FLOATS) else np.promote_types(a, b)


@difference("The default float is float32")
def default_float():
    """Also of integers that are divided, or given to sqrt, reciprocal and the like."""
    return FLOAT32


@difference("uint64 does not mix with signed integers")
def refuse_unholdable(a, b):
    if a in INTEGERS and b in INTEGERS and np.promote_types(a, b) in FLOATS:
        raise TypeError


@difference("A 16-bit float with an integer computes in float32")
def compute_type(result, *operands):
    has_integers = any(not is_number(each) and each.dtype in INTEGERS for each in operands)
    return FLOAT32 if result in FLOATS and result.itemsize == 2 and has_integers else result


@difference("Arithmetic on bools stays bool")
def on_bools(function, *operands):
    return function(*(np.asarray(each, np.uint8) for each in operands)).astype(bool)


@difference("rint leaves integers as they are")
def rint(x):
    return np.rint(x) if x.dtype in FLOATS else x


@difference("+0 is greater than -0")
def order_zeros(name, x, y, result):
    """NumPy gives either, by the operands' order and the CPU."""
    both_zero = (x == 0) & (y == 0)
    negative_wins = np.logical_or if "min" in name else np.logical_and
    zero = np.where(negative_wins(np.signbit(x), np.signbit(y)), -0.0, 0.0).astype(result.dtype)
    return np.where(both_zero, zero, result)


@difference("The sign of -0 is +0 in bfloat16 too")
def sign(x):
    """As in NumPy's own floats. ml_dtypes gives -0."""
    return np.sign(x.astype(FLOAT32) if x.dtype == BFLOAT16 else x).astype(x.dtype)


@difference("All NaNs are alike")
def plain_nans(array):
    """In operands, since NumPy's fmax and power tell signalling ones apart; and in results."""
    if array.dtype not in FLOATS:
        return array
    return np.where(np.isnan(array), np.array(np.nan, array.dtype), array)


@difference("A Python int must fit the type that it takes")
def fits(number, dtype):
    """If not, comparisons answer exactly, and other functions raise OverflowError."""
    if type(number) is not int:
        return True
    if dtype in INTEGERS:
        return np.iinfo(dtype).min <= number <= np.iinfo(dtype).max
    return bool(np.isfinite(number_as(number, dtype)))


@difference("A Python int is rounded once to a float")
def number_as(number, dtype):
    exact = np.asarray(number)
    return (exact.astype(float) if exact.dtype == object else exact).astype(dtype)


@difference("A float saturates when it is cast to an integer")
def saturate(array, dtype):
    """NumPy's answer for a value out of range depends on the CPU."""
    limits = np.iinfo(dtype)
    exact = np.nan_to_num(array.astype(np.float64).astype(np.longdouble))
    return np.clip(exact, np.longdouble(limits.min), np.longdouble(limits.max)).astype(dtype)


def cast(array, dtype):
    saturates = array.dtype in FLOATS and dtype in INTEGERS
    return saturate(array, dtype) if saturates else array.astype(dtype)


@difference("Transcendentals are within 4 ULP")
def allowed_ulps(dtype):
    """From the true value. The 16-bit floats are computed in float32 and rounded."""
    return 4 if dtype.itemsize >= 4 else 1


@difference("There are no floating-point warnings")
def without_warnings():
    """For NumPy's side. Paddlet's runs with every warning an error."""
    return np.errstate(all="ignore")


@difference("A single element is a 0-D tensor")
def index(array, key):
    """A view, where NumPy would copy the element into a scalar."""
    entries = key if isinstance(key, tuple) else (key,)
    return array[entries if any(entry is ... for entry in entries) else (*entries, ...)]


@difference("Python numbers give a Python number")
def of_numbers(result):
    return result.item()


@difference("Comparing with a non-array gives one bool")
def equal_to_no_array(array, other):
    return bool((array == other).any())


@difference("Results are in C order")
def new_array(array):
    return np.array(array, order="C")


@difference("arange computes each element from its index")
def arange(start, stop, step, dtype):
    """NumPy first rounds the step, to what `start + step - start` is in the result's type."""
    count = len(np.arange(start, stop, step))
    return cast(start + np.arange(count) * step, np.dtype(dtype))


@difference("Float sums are rounded once")
def total(array):
    return array.dtype.type(math.fsum(array.flat))


@difference("DLPack copies a tensor with negative strides")
def is_exported_in_place(array):
    return all(stride >= 0 for stride in array.strides)
