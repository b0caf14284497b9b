"""What a traced function changes, and what it does with unusual arguments.

Each scenario takes a decorator, and yields the same with `jit` as with none.
"""

import collections
import dataclasses
import functools
import threading
import types

import numpy as np
import pytest

import paddlet as pl


def tensor(*values):
    return pl.asarray(np.float32(values))


def plain_data(value):
    if isinstance(value, dict):
        return type(value), {key: plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple | collections.deque):
        return type(value), [plain_data(item) for item in value]
    if isinstance(value, pl.Tensor | np.ndarray):
        return type(value), value.dtype, value.tolist()
    assert type(value) in (bool, int, float, str)
    return value


def items_of_arguments(jit):
    @jit
    def step(parameters, cache, g):
        parameters["w"] = parameters["w"] - g
        parameters["b"] -= g
        parameters["count"] += 1
        parameters["more"][0] = g * parameters["count"]
        cache.append(g)
        return pl.concat(cache).sum()

    bias, more, cache = tensor(1), [tensor(0)], []
    parameters = collections.OrderedDict(w=tensor(4), b=bias, count=0, more=more)
    for i in range(4):
        yield step(parameters, cache, tensor(i)), parameters, cache
        yield parameters["b"] is bias, parameters["more"] is more


def new_places(jit):
    @dataclasses.dataclass(frozen=True)
    class State:
        total: pl.Tensor

    class Owner:
        state = State(tensor(0))

    moments, losses, window = collections.defaultdict(int), [], collections.deque(maxlen=2)

    @jit
    def step(g):
        moments["m"] = moments["m"] / 2 + g
        losses.append((g.sum(), {"twice": g * 2}))
        window.append(g + 1)
        Owner.state = State(Owner.state.total + g)
        return sum(window)

    for i in range(4):
        yield step(tensor(i)), moments, losses, Owner.state.total


def a_method_of_a_dataclass(jit):
    @dataclasses.dataclass
    class Trainer:
        weights: list
        steps: int = 0
        loss: float = 0.0

        @jit
        def step(self, g):
            self.steps += 1
            self.loss += (g * self.weights[0]).sum()
            for weight in self.weights:
                weight -= g / 2
            return g * self.weights[1]

    trainer = Trainer([tensor(1, 2), tensor(3, 4)])
    for i in range(4):
        yield trainer.step(tensor(i, 1)), vars(trainer)


def writes_to_captured_tensors(jit):
    weight, cache, counts = tensor(1, 2), tensor(0, 0, 0), np.zeros(2, "f")

    @jit
    def step(x, i):
        nonlocal counts
        counts += 1
        cache[i] = x[0]
        hidden = weight * 2
        hidden += x
        return hidden

    for i in range(3):
        yield step(tensor(i + 1, 7), i), weight, cache, counts


def things_that_appear_later(jit):
    settings = types.SimpleNamespace(k=2)

    @functools.singledispatch
    def scale(value):
        return 1

    scale.register(str, lambda _: settings.k)

    def optional(x):
        try:
            return x * settings.late
        except AttributeError:
            return x

    functions = jit(lambda x: x * scale("")), jit(optional)
    yield [function(tensor(1)) for function in functions]
    settings.k, settings.late = 3, 5
    yield [function(tensor(1)) for function in functions]


def numbers_that_vary(jit):
    functions = [
        lambda x, k: np.maximum(x, k) + np.divide(x, x.shape[0]),
        lambda x, k: x if type(k) is int else -x,
        lambda x, k: x.reshape(k, 2),
        lambda x, k: x * (10 ** (x.shape[0] * 6) / 1e16),
    ]
    for function in map(jit, functions):
        for k in 2, -1, 2:
            yield function(tensor(1, 2, 3, 4), k)


@pytest.mark.parametrize(
    "scenario",
    [
        items_of_arguments,
        new_places,
        a_method_of_a_dataclass,
        writes_to_captured_tensors,
        things_that_appear_later,
        numbers_that_vary,
    ],
)
def test_a_trace_does_what_the_function_does(scenario):
    expected = [plain_data(each) for each in scenario(lambda function: function)]
    assert [plain_data(each) for each in scenario(pl.jit)] == expected


def test_a_tensor_that_waits_for_its_value_cannot_be_read():
    weight = tensor(1)

    @pl.jit
    def step(g):
        weight[:] = g
        return weight * 2

    with pytest.raises(TypeError, match="has written a variable into this tensor"):
        step(tensor(5))
    assert (weight * 2).tolist() == [2]


def test_a_write_is_not_repeated_by_tracing_again():
    weight = tensor(8)

    @pl.jit
    def step(x):
        weight[:] = weight / 2
        return x * len(x[1:])

    with pytest.raises(TypeError, match="take the size first"):
        step(tensor(1, 2))
    assert weight.tolist() == [4]


def test_a_gradient_has_the_shape_of_the_arguments_as_they_were_given():
    def loss(listed, named):
        listed.reverse()
        named["w"] = named["w"] * 2
        return (listed[0] * 2 + listed[1] * 3 + named.pop("w")).sum()

    actual = pl.grad(loss, (0, 1))([tensor(1), tensor(1)], {"w": tensor(1)})
    assert plain_data(actual) == plain_data(([tensor(3), tensor(2)], {"w": tensor(2)}))


def test_a_nested_function_does_not_get_other_parameters():
    model, x = pl.jit(lambda x: pl.nn.linear(x, 2)), pl.ones((1, 2))
    assert pl.jit(lambda x: model(x))(x).tolist() == model(x).tolist()
    with pytest.raises(TypeError, match="other parameters"):
        pl.jit(lambda x: model(x) - model(x))(x)


def test_tracing_again_keeps_another_threads_assignment():
    settings = types.SimpleNamespace(rate=1.0)
    started, assigned = threading.Event(), threading.Event()

    @pl.jit
    def step(x):
        started.set()
        assigned.wait()
        return x * len(x[1:]) * settings.rate

    thread = threading.Thread(target=step, args=[tensor(1, 2)])
    thread.start()
    started.wait()
    settings.rate = 0.25
    assigned.set()
    thread.join()
    assert settings.rate == 0.25


def test_a_rate_stays_symbolic_when_all_sizes_are_fixed():
    traces = []

    @pl.jit
    def step(x, rate):
        result = x * len(x[1:]) * rate
        traces.append(1)
        return result

    assert [step(tensor(1, 2), i / 2).tolist() for i in range(9)] == [[i / 2, i] for i in range(9)]
    assert len(traces) == 2


def test_an_append_method_of_the_users_own_is_followed():
    class Scaler:
        scale = 2

        def append(self, x):
            return x * self.scale

    scaler = Scaler()
    f = pl.jit(lambda x: scaler.append(x))
    assert f(pl.asarray([1])).tolist() == [2]
    scaler.scale = 3
    assert f(pl.asarray([1])).tolist() == [3]
