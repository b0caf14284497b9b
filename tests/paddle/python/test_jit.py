"""Tracing functions into programs."""

import collections
import dataclasses
import operator
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import paddlet as pl
import reference
import samples
from checks import assert_same, assert_tensor


@pl.jit
def bounded_ratio(a, b):
    return pl.clip(a / b, 0, 6)


class Counted:
    """A traced function that counts its traces."""

    def __init__(self, function):
        self._log = log = []

        def logged(*args, **kwargs):
            log.append(1)
            return function(*args, **kwargs)

        self._traced = pl.jit(logged)

    def __call__(self, *args, **kwargs):
        return self._traced(*args, **kwargs)

    @property
    def traces(self):
        return len(self._log)


@settings(max_examples=300)
@given(st.data(), samples.generators, samples.shapes)
def test_a_trace_gives_the_bits_of_eager_calls(data, rng, shape):
    arrays = [
        samples.values(rng, data.draw(samples.dtypes), data.draw(samples.broadcastable_to(shape)))
        for _ in range(3)
    ]
    values, steps = [pl.asarray(array) for array in arrays], []
    for name in data.draw(st.lists(st.sampled_from(list(reference.ARITY)), max_size=8)):
        picks = [data.draw(st.integers(0, len(values) - 1)) for _ in range(reference.ARITY[name])]
        try:
            values.append(getattr(pl, name)(*(values[pick] for pick in picks)))
        except (TypeError, ValueError, ZeroDivisionError):
            continue
        steps.append((name, picks))

    def replay(*variables):
        for name, picks in steps:
            variables += (getattr(pl, name)(*(variables[pick] for pick in picks)),)
        return variables[-2:]

    for actual, expected in zip(pl.jit(replay)(*arrays), values[-2:], strict=True):
        assert_tensor(actual, expected)


@pytest.mark.parametrize("wrap", [pl.asarray, np.asarray])
def test_traces_are_cached_by_type_and_rank_and_not_by_size(wrap):
    add = Counted(operator.add)
    plain = pl.jit(lambda x, y: add(x, y))
    for traced in add, plain:
        add._log.clear()
        for shapes in [(2, 3), (3,)], [(1, 1), (5,)], [(4, 0), (1,)], [(7, 1), (1,)]:
            x, y = (np.random.default_rng(0).random(shape) for shape in shapes)
            assert_tensor(traced(wrap(x), wrap(y)), x + y)
        assert add.traces == 1
        traced(wrap(x), wrap(x))
        assert add.traces == 2
        traced(wrap(x), wrap(x.astype(np.float32)))
        assert add.traces == 3


def test_a_number_is_a_constant_until_it_varies():
    times = Counted(operator.mul)
    x = np.array([3], np.int8)
    for factor in [1, True, 1.0, 0.0, -0.0, float("nan"), 1, float("nan")]:
        assert_tensor(times(x, factor), pl.multiply(x, factor))
    assert times.traces == 4
    for factor in range(3):
        assert times(x, np.int8(factor)).tolist() == [3 * factor]
    assert times.traces == 5
    with pytest.raises(TypeError, match="an argument is a set"):
        times(x, {1})


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x if x > 0 else -x, r"paddlet\.where"),
        (lambda x: max(x, 0), r"paddlet\.where"),
        (lambda x: x.item(), r"paddlet\.where"),
        (lambda x: np.asarray(x), "has no value"),
        (lambda x: pl.add(x, 1, out=x), "out= cannot be used"),
        (lambda x: dataclasses.make_dataclass("Box", ["x"])(x), "returned a Box"),
    ],
)
def test_what_cannot_be_traced_says_why(function, message):
    with pytest.raises(TypeError, match=message):
        pl.jit(function)(pl.ones(1))
    assert type(pl.ones(1)) is pl.Tensor


def test_structures_of_arguments_and_results():
    Pair = collections.namedtuple("Pair", ["q", "r"])

    @pl.jit
    def split(inputs, *, by):
        return {"pairs": [Pair(*divmod(x, by)) for x in inputs["xs"]], "rest": (None, [1], "a")}

    for offset in 0, 4:
        result = split({"xs": (pl.asarray(7 + offset), [-7, 9])}, by=np.int64(4))
        first, second = result["pairs"]
        assert (first.q.item(), first.r.item()) == divmod(7 + offset, 4)
        assert (second.q.tolist(), second.r.tolist()) == ([-2, 2], [1, 1])
        assert result["rest"] == (None, [1], "a")
        result["rest"][1].clear()


def test_keys_that_are_equal_but_differ_in_type_are_told_apart():
    times_key = pl.jit(lambda table: sum(key * x for key, x in table.items()))
    assert [times_key({key: pl.arange(2)}).dtype for key in (1, 1.0)] == [np.int64, np.float32]


def test_results_share_memory_with_nothing():
    constant, x = np.ones(2), np.ones(2)
    function = pl.jit(lambda x: (x, x.reshape(-1), constant, *[x + 1] * 2))
    arrays = [constant, x, *map(np.asarray, function(x) + function(x))]
    assert sum(np.shares_memory(a, b) for a in arrays for b in arrays) == len(arrays)


@pytest.mark.parametrize("layout", samples.LAYOUTS)
def test_out(layout):
    out = samples.LAYOUTS[layout](np.zeros((2, 3)))
    assert bounded_ratio([-1, 5, 50], 2, out=out) is out
    assert_same(out, np.array([[0, 2.5, 6]] * 2))


def test_out_may_be_the_arguments():
    step = pl.jit(lambda a, b: (b, a % b))
    a, b = pl.asarray([84, 10]), pl.asarray([36, 4])
    assert all(map(operator.is_, step(a, b, out=(a, b)), (a, b)))
    assert (a.tolist(), b.tolist()) == ([36, 4], [12, 2])
    assert step(a, b, out=(None, a))[0].tolist() == [12, 2]
    assert a.tolist() == [0, 0]
    with pytest.raises(ValueError, match="out has 1 entries, for 2 results"):
        step(a, b, out=a)
    with pytest.raises(TypeError, match="cannot be stored in int64"):
        bounded_ratio(a, b, out=a)


def test_a_trace_inside_a_trace_is_inlined():
    program = pl.jit(lambda x: -bounded_ratio(x, 2)).program(np.ones(1))
    assert pl.Executor().run(program, {"x": [3, 30]})[0].tolist() == [-1.5, -6]


def test_inputs_take_the_names_of_the_parameters():
    class Model:
        def forward(self, x, y):
            return x + y

    assert pl.jit(Model().forward).program([1], y=[2]).input_names == ["x", "y"]


def test_a_traced_function_keeps_its_name_and_pickles():
    assert bounded_ratio.__name__ == "bounded_ratio"
    assert pickle.loads(pickle.dumps(bounded_ratio)) is bounded_ratio
    assert pickle.loads(pickle.dumps(pl.jit(pl.negative)))([1]).tolist() == [-1]
