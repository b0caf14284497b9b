"""Bad input raises one of Python's own exceptions, with a message that names the cause."""

import numpy as np
import pytest

import paddlet as pl

X = pl.asarray([1, 2, 3], pl.int8)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: X + np.ones(2), ValueError, r"the shapes \[3\] and \[2\] do not broadcast"),
        (lambda: X**-1, ValueError, "negative power"),
        (lambda: pl.add(X, 1, out=(X, X)), ValueError, "out has 2 entries; expected 1"),
        (lambda: pl.asarray([[1], [1, 2]]), ValueError, "inhomogeneous"),
        (lambda: pl.asarray(np.zeros((1,) * 17)), ValueError, "the rank is 17"),
        (lambda: pl.zeros(-1), ValueError, "sizes of 0 or more"),
        (lambda: pl.eye(2, -1), ValueError, "sizes of 0 or more"),
        (lambda: pl.arange(0, 1, 0), ValueError, "a step other than 0"),
        (lambda: pl.set_num_threads(0), ValueError, "the thread count is 0"),
        (lambda: X + 128, OverflowError, "128 does not fit in int8"),
        (lambda: X + 2**70, OverflowError, "does not fit in 64 bits"),
        (lambda: pl.ones(1) + 10**40, OverflowError, "does not fit in float32"),
        (lambda: pl.asarray([2**70]), OverflowError, "does not fit in 64 bits"),
        (lambda: pl.asarray([128], pl.int8), OverflowError, "128"),
        (lambda: pl.full(1, 128, pl.int8), OverflowError, "128 does not fit in int8"),
        (lambda: pl.trunc_divide(X, X - 1), ZeroDivisionError, "integer division by zero"),
        (lambda: pl.empty(2**50), MemoryError, "4.0 PiB"),
        (lambda: pl.broadcast_to(X[0], 2**52) + 1, MemoryError, "4.0 PiB"),
        (lambda: pl.zeros((2**40, 2**40)), MemoryError, "more elements than 64 bits"),
        (lambda: X & 1.5, TypeError, "expected integers or bools"),
        (lambda: X + np.uint64(1), TypeError, "no integer type holds both int8 and uint64"),
        (lambda: X + 1j, TypeError, "no dtype complex128"),
        (lambda: X + np.zeros(1, "M8[s]"), TypeError, "no dtype datetime64"),
        (lambda: X + np.ma.masked_equal([1], 1), TypeError, "would lose its mask"),
        (lambda: X.astype("flaot32"), TypeError, 'did you mean "float32"'),
        (lambda: pl.add(X, None), TypeError, "got a NoneType"),
        (lambda: pl.add(X, 1, out=[0, 0, 0]), TypeError, "out is a list"),
        (lambda: pl.from_dlpack([1]), TypeError, "a list has no __dlpack__"),
        (lambda: pl.set_num_threads(1.5), TypeError, "interpreted as an integer"),
        (lambda: pl.Tensor([1]), TypeError, "paddlet.asarray"),
        (lambda: pl.Tensor.__new__(pl.Tensor) + 1, TypeError, "never initialised"),
        (lambda: pl.Variable(), TypeError, "paddlet.data"),
        (lambda: pl.Executor(0), TypeError, "CPUPlace"),
        (lambda: pl.no_such_name, AttributeError, "no_such_name"),
    ],
)
def test_the_class_and_the_message(call, error, message):
    with pytest.raises(error, match=message) as raised:
        call()
    assert raised.type is error
