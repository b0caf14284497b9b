"""A traced function gives what the plain one would, whatever else it reads or writes."""

import copy
import dataclasses
import functools
import gc
import math
import operator
import random
import types
import weakref

import numpy as np
import pytest

import paddlet as pl
from checks import assert_tensor

X = np.float32([1, 2])
GLOBAL = None


def read_global():
    return GLOBAL


class Box:
    shared = None

    def __init__(self, value=None):
        self.value = value

    @property
    def through_property(self):
        return self.value

    def __call__(self):
        return self.value


@dataclasses.dataclass(slots=True)
class Slotted:
    value: object = None


def holders():
    """Pairs of functions that read and rebind one value, for each kind of place."""
    cell = None
    box, slotted, items, table = Box(), Slotted(), [None], {"layers": [{"w": None}]}
    nested, module = types.SimpleNamespace(inner=Box()), types.ModuleType("settings")

    def set_cell(value):
        nonlocal cell
        cell = value

    def attribute(owner, name="value"):
        return functools.partial(setattr, owner, name)

    return {
        "closure": (lambda: cell, set_cell),
        "global of a helper": (lambda: read_global(), lambda value: globals().update(GLOBAL=value)),
        "attribute": (lambda: box.value, attribute(box)),
        "property": (lambda: box.through_property, attribute(box)),
        "call": (box, attribute(box)),
        "getattr": (lambda name="value": getattr(box, name), attribute(box)),
        "class attribute": (lambda: box.shared, attribute(Box, "shared")),
        "slot": (lambda: slotted.value, attribute(slotted)),
        "nested object": (
            lambda: nested.inner.value,
            lambda value: setattr(nested, "inner", Box(value)),
        ),
        "module": (lambda: module.value, attribute(module)),
        "list": (lambda: items[-1], items.append),
        "nested dict": (
            lambda: table["layers"][0]["w"],
            lambda value: table["layers"][0].update(w=value),
        ),
        "partial": (
            functools.partial(operator.getitem, items, 0),
            functools.partial(items.__setitem__, 0),
        ),
    }


USES = {
    "directly": lambda x, w: x * w,
    "through a view": lambda x, w: x * w[::-1],
    "through arithmetic": lambda x, w: x * (w / 2 + 1),
    "through a number": lambda x, w: x * w / float(w[0]),
    "through a branch": lambda x, w: x * w if w[0] > 2 else -x,
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("wrap", [np.array, pl.asarray])
@pytest.mark.parametrize("place", holders())
def test_it_follows_rebinding_and_mutation(place, wrap, use):
    (read, rebind), combine = holders()[place], USES[use]

    def plain(x):
        return combine(x, read())

    traced = pl.jit(plain)
    for values in [1, 2], [5, 6], [7, 8]:
        rebind(array := wrap(np.float32(values)))
        assert_tensor(traced(X), plain(pl.asarray(X)))
        array[0] = 9 - values[0]
        assert_tensor(traced(X), plain(pl.asarray(X)))


@pytest.mark.parametrize("place", holders())
def test_it_follows_numbers_and_other_values(place):
    read, rebind = holders()[place]
    traced = pl.jit(lambda x: x * read() if read() not in (None, "off") else -x)
    for value in 2, 3, 0.5, 0.25, None, 0.125, "off", True:
        rebind(value)
        assert traced(X).tolist() == (X * value if value not in (None, "off") else -X).tolist()
        assert read() is value


def test_a_training_loop_gets_each_batchs_gradient():
    batch = None
    gradient = pl.grad(lambda w: (w * batch).sum())
    for step in range(3):
        batch = np.full((2**17, 2), step, np.float32)
        assert gradient(X).tolist() == [step * 2**17] * 2
        batch += 1
        assert gradient(X).tolist() == [(step + 1) * 2**17] * 2


def test_a_counter_counts_the_traces():
    total, counts = 0, [0, 0]

    @pl.jit
    def double(x):
        nonlocal total
        total += 1000  # Newer Pythons have an instruction for each of these kinds of constant.
        counts[0] += 1
        counts[-1] += 1
        return 2 * x

    for _ in range(3):
        assert double(X).tolist() == (2 * X).tolist()
    assert (total, counts) == (1000, [1, 1])


def test_a_tensor_that_is_replaced_or_updated_costs_no_trace():
    traces = []

    class Net:
        @pl.jit
        def forward(self, x):
            traces.append(1)
            return x * self.w

    net = Net()
    for step in range(5):
        net.w = pl.asarray(X * step)
        net.w -= 1
        assert net.forward(X).tolist() == (X * (X * step - 1)).tolist()
    assert traces == [1]
    dead = weakref.ref(net)
    del net
    gc.collect()
    assert dead() is None


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8", "int64", "bool"])
def test_a_number_that_varies_costs_one_more_trace(dtype):
    calls, settings = [], Box()

    def plain(x, rate):
        calls.append(isinstance(rate, float))
        return x * (1 - rate / 3) + pl.where(x > rate, settings.value, 0), rate * 2

    traced, x = pl.jit(plain), pl.asarray([3, 0, 7], dtype)
    for step in range(10):
        settings.value, rate = step, 0.9**step
        (actual, twice), (expected, _) = traced(x, rate), plain(x, rate)
        assert_tensor(actual, expected)
        assert twice == rate * 2
    assert calls == [True] * (10 + 2)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, n: x + n,
        lambda x, n: x / n,
        lambda x, n: x < n,
        lambda x, n: x if n % 2 else -x,
        lambda x, n: x * math.sqrt(n),
        lambda x, n: x * np.float32(n),
        lambda x, n: np.float32([1, 2]) * n + x,
        lambda x, n: np.int8(2) * n + x,
        lambda x, n: x * pl.sqrt(n),
        lambda x, n: x * len(f"{n}"),
        lambda x, n: x * {1: 2}.get(n, 3),
        lambda x, n: x * 2 ** (2 - n),
        lambda x, n: x * (1 / (n - 3)),
        lambda x, n: pl.full((n,), n / 2),
        lambda x, n: pl.arange(n, 0, -1),
        lambda x, n: pl.clip(x, -n, n),
        lambda x, n: pl.tile(x, n)[n:],
        lambda x, n: pl.nn.leaky_relu(-x, n),
    ],
)
def test_a_number_that_varies_acts_as_a_number(function):
    traced, x = pl.jit(function), pl.asarray([1, 100], "int8")
    for n in 1, 2, 3, 4, 300, 5:
        try:
            expected = function(x, n)
        except (OverflowError, ZeroDivisionError) as error:
            with pytest.raises(type(error)):
                traced(x, n)
        else:
            assert_tensor(traced(x, n), expected)


def test_sources_of_new_values_are_asked_on_each_call():
    generator, batches = np.random.default_rng(0), iter(range(9))
    for draw in (
        generator.random,
        lambda: random.random(),
        lambda: np.random.rand(),
        lambda: next(batches),
    ):
        traced = pl.jit(lambda x, draw=draw: x * draw())
        assert len({traced(X)[0].item() for _ in range(4)}) == 4


def test_what_a_function_stores_is_stored():
    class Model:
        def __init__(self):
            self.w, self.step = pl.asarray(X.copy()), 0

        def update(self, g):
            self.step += 1
            self.w = self.w - g / self.step
            self.last = g * 2
            return self.w

    plain, model = Model(), Model()
    traced = pl.jit(model.update)
    for g in pl.asarray(np.float32([[1, 2], [3, 4], [5, 6], [7, 8]])):
        assert_tensor(traced(g), plain.update(g))
        assert (type(model.step), model.step) == (int, plain.step)
        assert_tensor(model.w, plain.w)
        assert_tensor(model.last, plain.last)


def test_an_array_counts_as_it_was_when_it_was_used():
    def plain(x, size):
        buffer, total = np.zeros(size, np.float32), x * 0
        for i in range(2):
            buffer[i] = i + 1
            total = total + (x[0] * buffer)[:2]
        return total

    assert pl.jit(plain)(X, 2).tolist() == [2, 2]
    with pytest.raises(ValueError, match="changed an array"):
        pl.jit(plain)(X, 2**17)


def test_a_program_has_the_captured_values_of_its_time():
    weights = np.arange(1000.0)
    program = pl.jit(lambda x: x * weights).program(np.ones(1))
    weights[:] = 0
    assert program.input_names == ["x"]
    assert pl.Executor().run(program, {"x": [2]})[0].tolist() == list(range(0, 2000, 2))


def update(x, y):
    for each in x, y:
        each -= 1
    return x


def views(x, y):
    row, column = x[0], x.T[1]
    row += 100
    x *= 2
    column[::-1] -= y[1]
    return row, column


def reshaped(x, y):
    z = x * y
    flat = z.reshape(-1)
    flat[1:3] = 7
    z[None, 1] //= 2
    return z, flat


def copies(x, y):
    made = [x.copy(), copy.copy(x), copy.deepcopy(x), pl.asarray(x, copy=True), x.astype(x.dtype)]
    made += x.reshape(-1, copy=True), np.copy(x)
    for each in made:
        each += 1
    same = pl.asarray(y).astype(y.dtype, copy=False)
    same += 1
    return made


@pytest.mark.parametrize("function", [update, views, reshaped, copies])
def test_writes_reach_arguments_and_views(function):
    traced = pl.jit(function)
    for _ in range(2):
        ours, theirs = ([pl.arange(4).reshape(2, 2) + i for i in (0, 1)] for _ in range(2))
        for actual, expected in zip(
            [*traced(*ours), *ours], [*function(*theirs), *theirs], strict=True
        ):
            assert_tensor(actual, expected)


def test_a_gradient_goes_through_writes():
    def loss(x):
        x *= x
        x[0] += x[1]
        return x.sum()

    assert pl.grad(loss)(X.copy()).tolist() == [2, 8]


def test_writes_that_a_trace_cannot_follow_are_refused():
    x = pl.ones((2, 2))
    with pytest.raises(ValueError, match="shares memory"):
        pl.jit(update)(x, x[0])
    with pytest.raises(ValueError, match="contiguous"):
        pl.jit(lambda x: operator.iadd(x.reshape(-1), 1))(x.T)
    with pytest.raises(TypeError, match="view or a copy"):
        pl.jit(lambda x: operator.iadd(x.T.reshape(-1), 1))(x)
    with pytest.raises(ValueError, match="read-only"):
        pl.jit(lambda x: operator.iadd(pl.broadcast_to(x, (2, 2, 2)), 1))(x)
    with pytest.raises(TypeError, match="cannot be stored"):
        pl.jit(operator.iadd)(pl.arange(2), 0.5)
    assert x.tolist() == [[1, 1], [1, 1]]
    assert pl.jit(operator.iadd)(np.float32(1), 1).item() == 2


def test_noise_is_new_in_every_trace():
    x = np.ones(64, np.float32)
    step = pl.jit(lambda x, name: pl.nn.dropout(x, 0.5))
    masks = [step(x, str(i)) for i in range(5)]
    masks += [pl.grad(lambda v: pl.nn.dropout(v, 0.5).sum())(x) for _ in range(5)]
    assert len({tuple(mask.tolist()) for mask in masks}) == 10


def test_traces_share_parameters():
    @pl.jit
    def count(x, mode):
        total = pl.parameter("total", [], 0.0)
        total += x.sum()
        return total

    assert [count(X, mode).item() for mode in "aba"] == [3, 6, 9]


def test_a_function_from_eval_follows_its_globals():
    scope = {"k": 2}
    traced = pl.jit(eval("lambda x: x * k", scope))
    assert traced(X).tolist() == (X * 2).tolist()
    scope["k"] = 3
    assert traced(X).tolist() == (X * 3).tolist()


def test_out_costs_no_trace():
    traces = []
    traced, out = pl.jit(lambda x: traces.append(1) or -x), pl.asarray(X.copy())
    for _ in range(3):
        assert traced(pl.asarray(X), out=out).tolist() == (-X).tolist()
    assert traces == [1]
