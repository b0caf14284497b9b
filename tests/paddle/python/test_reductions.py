"""Reductions against NumPy's. The C++ tests hold the kernels to their error bounds."""

import itertools

import numpy as np
import pytest

import differences
import paddlet as pl
from checks import assert_same, assert_tensor, run_python

OVER_AXES = ["sum", "prod", "mean", "max", "min", "all", "any"]
ALONG_AN_AXIS = ["argmax", "argmin", "cumsum"]

# Whole, and in counts that are powers of two, so that no order of adding rounds.
CUBE = np.random.default_rng(0).integers(-2, 3, (2, 4, 2)).astype(np.float64)


def assert_as_numpy(name, array, *args, **kwargs):
    expected = getattr(np, name)(array, *args, **kwargs)
    tensor = pl.asarray(array)
    assert_tensor(getattr(pl, name)(array, *args, **kwargs), expected)
    assert_tensor(getattr(np, name)(tensor, *args, **kwargs), expected)
    assert_tensor(getattr(tensor, name)(*args, **kwargs), expected)
    assert_tensor(pl.jit(lambda x: getattr(x, name)(*args, **kwargs))(tensor), expected)


@pytest.mark.parametrize("name", OVER_AXES)
def test_any_axes(name):
    choices = [None, 0, -1, np.int8(1), (), (0, 2), (-1, 1, 0)]
    for axis, keepdims in itertools.product(choices, [False, True]):
        assert_as_numpy(name, CUBE, axis, keepdims=keepdims)
    assert_as_numpy(name, CUBE.T[::-1], axis=1)
    for axis in (None, ()):
        assert_as_numpy(name, np.array(3.0), axis)


@pytest.mark.parametrize("name", ALONG_AN_AXIS)
def test_any_axis(name):
    for axis in (None, 0, 1, -1):
        assert_as_numpy(name, CUBE, axis)
        if name != "cumsum":
            assert_as_numpy(name, CUBE, axis, keepdims=True)
    for axis in (None, 0, -1):
        assert_as_numpy(name, np.array(3.0), axis)


@pytest.mark.parametrize("name", sorted({*OVER_AXES, *ALONG_AN_AXIS} - {"mean"}))
@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f4"])
def test_types(name, dtype):
    assert_as_numpy(name, abs(CUBE).astype(dtype), 1)


def test_the_mean_of_integers_is_float32_as_their_quotient_is():
    assert_tensor(pl.mean([1, 2]), np.array(1.5, differences.default_float()))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_a_sum_does_not_drift(dtype):
    array = np.random.default_rng(0).uniform(0, 1, 50_000).astype(dtype)
    assert_tensor(pl.sum(array), differences.total(array), ulps=1)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "cumsum"])
def test_dtype_and_out(name):
    assert_as_numpy(name, CUBE.astype("i1"), 1, "f8")
    expected = getattr(np, name)(CUBE, 1).astype("f4")
    out = np.zeros_like(expected)
    assert getattr(pl, name)(CUBE, 1, None, out) is out
    assert_same(out, expected)


def test_empty_axes():
    for name in ("sum", "prod", "all", "any", "cumsum"):
        assert_as_numpy(name, np.zeros((0, 2)), 0)
    for name in ("max", "min", "argmax", "argmin"):
        with pytest.raises(ValueError, match="empty"):
            getattr(pl, name)(np.zeros((0, 2)), 0)


@pytest.mark.parametrize("name", OVER_AXES + ALONG_AN_AXIS)
def test_a_bad_axis(name):
    with pytest.raises(np.exceptions.AxisError, match="axis -4"):
        getattr(pl, name)(CUBE, -4)
    with pytest.raises(TypeError):
        getattr(pl, name)(CUBE, 1.0)
    with pytest.raises((ValueError, TypeError), match=r"repeated|tuple"):
        getattr(pl, name)(CUBE, (0, 0))


def test_remembered_plans_hold_no_copy_of_an_input():
    source = """
        import resource, numpy as np, paddlet as pl
        x = pl.asarray(np.ones((64, 256, 256), "f4"))
        def peak_after(names):
            for name in names:
                for axis in range(3):
                    getattr(pl, name)(x[..., axis + 1 :], axis)
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        before = peak_after(["sum"])
        print(peak_after(["mean", "max", "min", "argmax"]) - before)
    """
    assert int(run_python(source)) < 32 * 1024  # KiB; a copy is half of that.


def test_a_remembered_plan_tells_equal_numbers_apart():
    values = [pl.full(1, zero, "f4").item() for zero in (0.0, -0.0)]
    assert np.signbit(values).tolist() == [False, True]
