"""Ops by their types."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import paddlet as pl


def test_attributes_that_print_alike_are_told_apart():
    for scale in np.array(0.1234567891), np.array(0.1234567899):
        assert pl.run_op("scale", {"X": np.ones(1)}, {"scale": scale}).item() == scale


def test_long_attributes_that_differ_in_the_middle_are_told_apart():
    for middle in 1, 2:
        values = np.zeros(2001, "int64")
        values[1000] = middle
        attrs = {"shape": [2001], "dtype": "int64", "int64_values": values}
        assert_array_equal(pl.run_op("assign_value", {}, attrs), values)


@pytest.mark.parametrize("array", [np.array, pl.asarray])
@pytest.mark.parametrize("wrap", [lambda function: function, pl.jit], ids=["eager", "traced"])
def test_a_list_of_arrays_is_several_operands(wrap, array):
    join = wrap(lambda *parts: pl.run_op("concat", {"X": parts}))
    assert join(array([1, 2]), array([3, 4])).tolist() == [1, 2, 3, 4]
    assert join(array([1]), array([2, 3]), array([4])).tolist() == [1, 2, 3, 4]


def test_a_slot_for_one_refuses_several():
    with pytest.raises(ValueError, match="X"):
        pl.run_op("relu", {"X": [np.ones(2), np.ones(2)]})
