"""Ops by their types."""

import functools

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


def appended(type, inputs, attrs=None, *, outputs):
    """What `run_op` gives, by way of a program."""
    program = pl.Program()
    results = program.append_op(type, inputs, attrs, outputs=outputs)

    def fetch(value):
        if isinstance(value, list):
            return list(map(fetch, value))
        return pl.Executor().run(program, fetch_list=[value], return_numpy=False)[0]

    return fetch(results)


def traced(type, inputs, attrs=None, *, outputs):
    return pl.jit(lambda: pl.run_op(type, inputs, attrs, outputs=outputs))()


@pytest.mark.parametrize("call", [pl.run_op, appended, traced])
class TestOutputs:
    def test_each_slot_gives_one_value_in_the_order_asked(self, call):
        indices, values = call("top_k_v2", {"X": [5, 9, 7]}, {"k": 2}, outputs=["Indices", "Out"])
        assert (indices.tolist(), values.tolist()) == ([1, 2], [9, 7])
        (indices,) = call("top_k_v2", {"X": [5, 9, 7]}, outputs=("Indices",))
        assert indices.tolist() == [1]

    @pytest.mark.parametrize("count", [3, 1, 12])
    def test_a_list_slot_gives_a_list(self, call, count):
        x = np.arange(count * 2).reshape(count, 2)
        (rows,) = call("unstack", {"X": x}, outputs=["Y"])
        assert [row.tolist() for row in rows] == x.tolist()
        (parts,) = call("split", {"X": x}, {"num": count}, outputs=["Out"])
        assert [part.tolist() for part in parts] == x[:, None].tolist()

    def test_a_list_beside_another_output(self, call):
        weights = [np.ones((4, 1), "f4")] * 2 + [np.zeros(4, "f4")] * 2
        state = [np.zeros((1, 1, 1), "f4")] * 2
        inputs = {"Input": np.ones((1, 1, 1), "f4"), "PreState": state, "WeightList": weights}
        (hidden, cell), out = call("rnn", inputs, {"hidden_size": 1}, outputs=["State", "Out"])
        gate = 1 / (1 + np.exp(-1))
        assert cell.item() == pytest.approx(gate * np.tanh(1))
        assert out.item() == hidden.item() == pytest.approx(gate * np.tanh(cell.item()))

    def test_an_unknown_slot(self, call):
        with pytest.raises(ValueError, match=r'no output slot "Indeces".*"Indices"'):
            call("top_k_v2", {"X": [1]}, outputs=["Out", "Indeces"])

    @pytest.mark.parametrize("outputs", ["Out", [0]])
    def test_outputs_that_are_no_list_of_slots(self, call, outputs):
        with pytest.raises(TypeError, match="expected a list of slots"):
            call("relu", {"X": [1]}, outputs=outputs)


def test_out_has_an_entry_for_each_output():
    call = functools.partial(pl.run_op, "top_k_v2", {"X": [5, 9, 7]}, outputs=["Out", "Indices"])
    out = np.zeros(1, "float32")
    values, indices = call(out=(None, out))
    assert indices is out
    assert (values.tolist(), out.tolist()) == ([9], [1])
    with pytest.raises(ValueError, match="out has 1 entries; expected 2"):
        call(out=out)


def test_out_and_device_by_position():
    out = np.zeros(2)
    assert pl.run_op("scale", {"X": [1.0, 2.0]}, {"scale": 2}, out, "cpu") is out
    assert out.tolist() == [2, 4]
