"""Functions that make arrays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import differences
import paddlet as pl
import samples
from checks import assert_same, assert_tensor


@pytest.mark.parametrize("source", [True, 3, 2.5, 2**63, [], [[1, 2.0]], (1, 2), range(3)])
def test_asarray_of_python_values(source):
    assert_tensor(pl.asarray(source), np.asarray(source))
    assert_tensor(pl.asarray(source, "float32"), np.asarray(source, "float32"))


def test_asarray_copies_as_it_is_told():
    array = np.zeros(3, np.float32)
    assert np.shares_memory(np.asarray(pl.asarray(array, pl.float32, copy=False)), array)
    assert not np.shares_memory(np.asarray(pl.asarray(array, copy=True)), array)
    for source, dtype in ([1], None), (array, pl.int8), (samples.unaligned(array), None):
        with pytest.raises(ValueError, match="has to be copied"):
            pl.asarray(source, dtype, copy=False)


@given(samples.shapes, samples.dtypes)
def test_constant_arrays(shape, dtype):
    model = np.zeros(shape, dtype)
    for name, arguments in ("zeros", ()), ("ones", ()), ("full", (3,)), ("full", (np.array(2.5),)):
        expected = getattr(np, name)(shape, *arguments, dtype)
        assert_tensor(getattr(pl, name)(shape, *arguments, dtype), expected)
        like = getattr(pl, f"{name}_like")
        assert_tensor(like(model, *arguments), expected)
        assert_tensor(pl.jit(like)(model, *arguments), expected)
    for unset in pl.empty(shape, dtype), pl.empty_like(model), pl.jit(pl.empty_like)(model):
        assert (unset.shape, unset.dtype) == (shape, dtype)


def test_default_types():
    for made in pl.zeros(1), pl.ones(1), pl.empty(1), pl.eye(1), pl.full(1, 0.5), pl.arange(1.0):
        assert made.dtype == differences.default_float()
    for value in True, 7, np.uint8(7), [1, 2]:
        assert_tensor(pl.full((3, 2), value), np.full((3, 2), value))


def test_full_of_a_huge_int():
    assert_tensor(pl.full(2, 10**20, pl.float64), np.full(2, 10**20, np.float64))


@given(samples.sizes, st.none() | samples.sizes, st.integers(-20, 20), samples.dtypes)
def test_eye(rows, columns, k, dtype):
    assert_tensor(pl.eye(rows, columns, k, dtype), np.eye(rows, columns, k, dtype))


@given(st.integers(-50, 50), st.integers(-50, 50), st.integers(-9, 9).filter(bool))
def test_arange(start, stop, step):
    assert_tensor(pl.arange(stop), np.arange(stop))
    assert_tensor(pl.arange(start, stop, step, pl.int8), np.arange(start, stop, step, np.int8))
    bounds = start / 10, stop / 10, step / 10
    for dtype in samples.FLOATS:
        assert_tensor(pl.arange(*bounds, dtype), differences.arange(*bounds, dtype))


@given(st.data(), samples.generators, samples.dtypes, st.lists(st.integers(0, 3), max_size=3))
def test_tile_and_broadcast_to(data, rng, dtype, reps):
    shape = data.draw(samples.shapes)
    array = samples.values(rng, dtype, data.draw(samples.broadcastable_to(shape)))
    for wrap in lambda function: function, pl.jit:
        assert_tensor(wrap(pl.tile)(array, tuple(reps)), np.tile(array, reps))
        assert_tensor(wrap(pl.broadcast_to)(array, shape), np.broadcast_to(array, shape))


@pytest.mark.parametrize("layout", samples.LAYOUTS)
def test_out(layout):
    for name, arguments in ("eye", (3,)), ("full", (3, 7)), ("arange", (3,)), ("tile", ([5], 3)):
        out = samples.LAYOUTS[layout](np.full((3, 3), -1.0))
        assert getattr(pl, name)(*arguments, out=out) is out
        assert_same(out, np.zeros((3, 3)) + getattr(np, name)(*arguments))


def test_a_diagonal_far_outside_is_empty():
    assert not pl.eye(2, k=2**70).any()
