"""Indexing with masks and arrays of integers, against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import paddlet as pl
import samples
from modes import MODES


@st.composite
def cases(draw):
    """An array and an index for it, with at least one array among its entries."""
    rng = draw(samples.generators)
    shape = draw(st.lists(st.integers(1, 4), min_size=1, max_size=4))
    count = draw(st.integers(0, 3))  # How many each mask picks, so that all broadcast.
    entries, axis = [], 0
    while axis < len(shape) and (not entries or draw(st.integers(0, 5))):
        kind = draw(
            st.sampled_from(
                ["array", "array", "mask", "int", "slice", "slice", "new", "...", "bool"]
            )
        )
        size = shape[axis]
        if kind == "mask":
            sizes = shape[axis:][: draw(st.integers(1, 2))]
            picked = count if count <= np.prod(sizes) else 1
            entries.append(rng.permutation(np.prod(sizes)).reshape(sizes) < picked)
            axis += len(sizes)
        elif kind == "array":
            sizes = draw(st.sampled_from([(count,), (1,), (2, 1), (2, count)]))
            entries.append(
                rng.integers(-size, size, sizes).astype(draw(st.sampled_from(["i1", "i4", "i8"])))
            )
            axis += 1
        elif kind in ("int", "slice"):
            entries.append(draw(st.integers(-size, size - 1) if kind == "int" else st.slices(size)))
            axis += 1
        elif kind == "..." and not any(entry is ... for entry in entries):
            entries.append(...)
            axis = len(shape) - 1
            entries.append(rng.integers(0, shape[axis], count))
            break
        else:
            entries.append(True if kind == "bool" else None)
    if not any(isinstance(entry, np.ndarray | bool) for entry in entries):
        entries.append(True)
    return samples.ordinary(rng, draw(samples.dtypes), np.prod(shape)).reshape(shape), entries


def with_arrays(entries, arrays):
    rest = iter(arrays)
    return tuple(next(rest) if isinstance(entry, np.ndarray) else entry for entry in entries)


def arrays_in(entries):
    return [entry for entry in entries if isinstance(entry, np.ndarray)]


@pytest.mark.parametrize("mode", MODES)
@settings(max_examples=250)
@given(cases())
def test_reading(mode, case):
    array, entries = case
    actual = mode(lambda x, *arrays: x[with_arrays(entries, arrays)], array, *arrays_in(entries))
    assert_array_equal(actual.numpy(), array[tuple(entries)], strict=True)


@pytest.mark.parametrize("mode", MODES)
@settings(max_examples=250)
@given(cases(), st.data())
def test_assigning(mode, case, data):
    array, entries = case
    shape = data.draw(samples.broadcastable_to(array[tuple(entries)].shape))
    value = np.arange(np.prod(shape)).reshape(shape).astype(array.dtype)

    def assigned(x, value, *arrays):
        x[with_arrays(entries, arrays)] = value
        return x

    expected = assigned(array.copy(), value, *arrays_in(entries))
    assert_array_equal(
        mode(assigned, array, value, *arrays_in(entries)).numpy(), expected, strict=True
    )


@pytest.mark.parametrize("mode", MODES)
def test_everyday_forms(mode):
    def function(x, i):
        y = x.copy()
        y[y < 3] = 0
        y[[0, 1], [2, 2]] += 10
        y[1][[]] = 5
        y[i, :i] = -1
        y.T[0] *= 2
        return y, x[i], x[:, [True, False, True]], x[range(2), i], x[[i, i - 1]]

    array, one = np.arange(6).reshape(2, 3), np.array(1)
    for actual, expected in zip(mode(function, array, one), function(array, one), strict=True):
        assert_array_equal(actual, expected, strict=True)


def test_a_captured_tensor_is_indexed_and_assigned_in_a_trace():
    table = pl.arange(5) * 10

    @pl.jit
    def take_and_clear(ids):
        taken = table[ids]
        table[ids] = 0
        return taken

    assert take_and_clear(np.array([3, 1])).tolist() == [30, 10]
    assert take_and_clear(np.array([1, 4, 2])).tolist() == [0, 40, 20]
    assert table.tolist() == [0] * 5


def test_an_empty_mask_fits_any_axis():
    assert pl.ones((3, 2))[np.zeros(0, bool)].shape == (0, 2)


def test_a_result_is_a_copy_and_an_assignment_reaches_views():
    x = pl.arange(4)
    x[[0, 1]][0] = 9
    x[::-1][[0]] = 7
    assert x.tolist() == [0, 1, 2, 7]


def test_assign_leaves_a_programs_earlier_slices_alone():
    with pl.program_guard(pl.Program()) as program:
        x = pl.data("x", [2, 2])
        row = x[0]
        pl.assign(x * 10, x)
        row[0] = 5
    results = pl.Executor().run(program, {"x": [[1, 2], [3, 4]]}, [x, row])
    assert [result.tolist() for result in results] == [[[10, 20], [30, 40]], [5, 2]]


@pytest.mark.parametrize(
    "index",
    [
        [2],
        ([0], [-4]),
        [True] * 3,
        np.ones((3, 2), bool),
        [0.5],
        ([0, 1], [0, 1, 2]),
        ([0], [0], [0]),
        "a",
    ],
    ids=str,
)
def test_a_bad_index_changes_nothing(index):
    x = pl.zeros((2, 3))
    with pytest.raises(IndexError):
        x[index]
    with pytest.raises(IndexError):
        x[index] = 1
    assert not x.any()


def test_a_run_checks_what_a_trace_cannot():
    read = pl.jit(lambda x, index: x[index])
    with pytest.raises(IndexError, match="out of range"):
        read(np.zeros(2), np.array([2]))
    with pytest.raises(ValueError):
        read(np.zeros((2, 3)), np.ones((3, 2), bool))
