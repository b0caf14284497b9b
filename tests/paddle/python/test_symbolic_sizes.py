"""Sizes that are known only in the run."""

import math

import numpy as np
import pytest

import paddlet as pl
from checks import assert_tensor

SHAPES = [(2, 3, 4), (1, 5, 8), (3, 2, 6), (0, 2, 4)]


def attention_heads(x):
    b, t, d = x.shape
    heads = x.reshape(b, t, 2, d // 2).transpose(0, 2, 1, 3)
    return (heads / heads.shape[-1] ** 0.5).transpose(0, 2, 1, 3).reshape(b, t, d)


SYMBOLIC = [
    attention_heads,
    lambda x: x.sum() / (x.shape[0] + 1),
    lambda x: x.sum() + x.size,
    lambda x: x / x.shape[-1] ** 0.5,
    lambda x: x.astype("float64") * (1 / x.shape[1]),
    lambda x: x.astype("int32") % x.shape[1] - -x.shape[2],
    lambda x: x[:, : x.shape[1] - 1, x.shape[2] // 2 :],
    lambda x: x[:, x.shape[1] - 1],
    lambda x: x[..., x.shape[2] - 2 :: -1],
    lambda x: x.reshape(-1, x.shape[1] * x.shape[2]),
    lambda x: x[:, 1:].reshape(x[:, 1:].size),
    lambda x: x + pl.arange(x.shape[2]),
    lambda x: pl.arange(0, 1, 1 / x.shape[1]),
    lambda x: pl.zeros(x.shape[1:]) + pl.full((x.shape[1], 1), x.shape[2]),
    lambda x: pl.broadcast_to(x[:, :1], x.shape),
    lambda x: pl.tile(x, (x.shape[1], 1)),
    lambda x: pl.eye(x.shape[1], x.shape[2], 1),
    lambda x: pl.where(x.shape[1] > 2, x, -x),
    lambda x: pl.maximum(x, math.ceil(x.shape[1] / 2)),
    lambda x: pl.random_values(x.shape, seed=1),
]


def sample(shape):
    return pl.asarray(np.arange(math.prod(shape), dtype=np.float32).reshape(shape))


@pytest.mark.parametrize("function", SYMBOLIC)
def test_one_trace_and_one_program_serve_every_size(function):
    traces = []

    @pl.jit
    def traced(x):
        traces.append(1)
        return function(x)

    with pl.program_guard(pl.Program()) as program:
        program.output("y", function(pl.data("x", [-1, -1, -1])))
    for shape in SHAPES:
        x = sample(shape)
        assert_tensor(traced(x), function(x))
        assert_tensor(pl.Executor().run(program, {"x": x}, return_numpy=False)[0], function(x))
    assert len(traces) == 1


@pytest.mark.parametrize(
    ("function", "count"),
    [
        (lambda x: x / len(x.T), 2),
        (lambda x: sum(x[:, i] for i in range(x.shape[1])), 2),
        (lambda x: sum((x * 2).T), 2),
        (lambda x: x if x.shape[0] > 2 else -x, 2),
        (lambda x: x / math.sqrt((x + 1).shape[1]), 2),
        (lambda x: x * len(x[1:]), 4),
    ],
)
def test_a_trace_is_specialised_where_python_needs_a_size(function, count):
    traces = []

    @pl.jit
    def traced(x):
        result = function(x)
        traces.append(1)
        return result

    for shape in [(2, 3), (3, 3), (4, 5), (2, 5)] * 2:
        assert_tensor(traced(sample(shape)), function(sample(shape)))
    assert len(traces) == count


def test_a_layer_specialises_on_its_width_alone():
    traces = []

    @pl.jit
    def network(x):
        traces.append(1)
        return pl.nn.linear(pl.relu(pl.nn.linear(pl.nn.layer_norm(x), 4)), 2)

    x = sample((5, 3))
    np.testing.assert_allclose(network(x[:2]).numpy(), network(x)[:2].numpy(), rtol=1e-5)
    assert len(traces) == 1
    assert network(sample((5, 7))).shape == (5, 2)


def test_sizes_come_back_as_numbers():
    traced = pl.jit(lambda x: (x.shape, x.size / 2))
    assert [traced(sample(shape)) for shape in [(2, 3), (1, 5)]] == [((2, 3), 3.0), ((1, 5), 2.5)]


def test_gradients_go_through_symbolic_shapes():
    gradient = pl.grad(lambda x: attention_heads(x)[:, : x.shape[1] - 1].sum())
    assert gradient(sample((1, 2, 8)))[0, :, 0].tolist() == [0.5, 0]


def test_a_program_of_a_trace_declares_the_sizes_that_it_was_specialised_on():
    program = pl.jit(lambda x: x * len(x) + x.shape[1]).program(sample((2, 3)))
    assert pl.Executor().run(program, {"x": [[1], [2]]})[0].tolist() == [[3], [5]]
    with pytest.raises(ValueError, match="expected float32"):
        pl.Executor().run(program, {"x": [[1]]})


@pytest.mark.parametrize("use", [len, lambda x: range(x.size), lambda x: x.shape[0] > 1 or None])
def test_a_program_cannot_give_python_a_size(use):
    with pl.program_guard(pl.Program()), pytest.raises(TypeError, match="known only when"):
        use(pl.data("x", [-1]))
