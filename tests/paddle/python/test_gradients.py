"""`pl.grad`, against PyTorch and against what is known."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.nn import functional

import paddlet as pl


def both(name):
    return getattr(pl, name), getattr(torch, name)


def same(function):
    return function, function


def reduced(ours, theirs):
    return (
        lambda x: ours(x, axis=-1, keepdims=True),
        lambda x: theirs(x, dim=-1, keepdim=True),
    )


# Each keeps matrices that broadcast to [rows, 3]. None has a pole.
UNARY = [
    *map(both, ["abs", "negative", "square", "relu", "tanh", "sigmoid", "erf", "floor", "round"]),
    (pl.relu6, functional.relu6),
    (pl.nn.gelu, functional.gelu),
    (pl.nn.softmax, lambda x: x.softmax(-1)),
    (pl.nn.log_softmax, lambda x: x.log_softmax(-1)),
    (lambda x: pl.exp(-x * x), lambda x: torch.exp(-x * x)),
    (lambda x: pl.log(x * x + 1), lambda x: torch.log(x * x + 1)),
    (lambda x: pl.sqrt(x * x + 1), lambda x: torch.sqrt(x * x + 1)),
    (lambda x: pl.cumsum(x, axis=0), lambda x: x.cumsum(0)),
    (lambda x: x[:, ::-1], lambda x: x.flip(1)),
    reduced(pl.sum, torch.sum),
    reduced(pl.mean, torch.mean),
    reduced(pl.prod, torch.prod),
    reduced(pl.max, torch.amax),
    reduced(pl.min, torch.amin),
    same(lambda x: x[:, -1:]),
    same(lambda x: x @ (x.T @ x) / 8),
    same(lambda x: 2 - x * 0.5),
]
BINARY = [
    *map(both, ["add", "subtract", "multiply", "maximum", "minimum"]),
    same(lambda x, y: x / (y * y + 1)),
    (lambda x, y: (x * x + 1) ** pl.sigmoid(y), lambda x, y: (x * x + 1) ** y.sigmoid()),
    (lambda x, y: pl.where(x > y, x * y, y), lambda x, y: torch.where(x > y, x * y, y)),
    (lambda x, y: x * pl.stop_gradient(y), lambda x, y: x * y.detach()),
]


def random_program(random):
    """Returns a function of the side, 0 for Paddlet or 1 for PyTorch, and of the inputs."""
    steps = []
    for count in range(3, 3 + random.integers(2, 9)):
        arity = random.integers(1, 3)
        table = UNARY if arity == 1 else BINARY
        steps.append((table[random.integers(len(table))], random.integers(count, size=arity)))

    def loss(side, *inputs):
        values = list(inputs)
        for functions, operands in steps:
            values.append(functions[side](*(values[i] for i in operands)))
        return sum((value * (value + i)).sum() for i, value in enumerate(values[-4:]))

    return loss


def torch_gradients(y, xs):
    # The zeros keep every input in the graph.
    return torch.autograd.grad(y + sum((0 * x * x).sum() for x in xs), xs, create_graph=True)


@pytest.mark.parametrize("seed", range(300))
def test_first_and_second_derivatives_match_pytorch(seed):
    random = np.random.default_rng(seed)
    rows = random.choice([0, 1, 2, 4])
    # Halves, so that values tie with each other and land on kinks.
    inputs = [random.integers(-3, 4, shape) / 2 for shape in [(rows, 3), (1, 3), (rows, 1)]]
    if seed % 2:
        inputs = [x + random.normal(size=x.shape) for x in inputs]
    loss = random_program(random)

    first = pl.grad(lambda *xs: loss(0, *xs), argnums=(0, 1, 2))
    second = pl.grad(lambda *xs: sum((g * g).sum() for g in first(*xs)), argnums=(0, 1, 2))
    leaves = [torch.tensor(x, requires_grad=True) for x in inputs]
    slopes = torch_gradients(loss(1, *leaves), leaves)
    curves = torch_gradients(sum((g * g).sum() for g in slopes), leaves)
    for ours, theirs in zip(first(*inputs) + second(*inputs), slopes + curves, strict=True):
        expected = theirs.detach().numpy()
        scale = np.abs(expected).max(initial=1)
        assert_allclose(ours.numpy(), expected, rtol=0, atol=1e-10 * scale, strict=True)


@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (lambda x: pl.maximum(x, 1), [0, 1, 2], [0, 0.5, 1]),
        (lambda x: pl.minimum(x, x), [3], [1]),
        (lambda x: pl.fmax(x, np.nan), [3], [1]),
        (pl.max, [2, 1, 2], [0.5, 0, 0.5]),
        (pl.relu, [-1, 0, 1], [0, 0, 1]),
        (pl.abs, [-1, 0, 1], [-1, 0, 1]),
        (lambda x: pl.clip(x, 0, 1), [-1, 0, 1, 2], [0, 1, 1, 0]),
        (pl.prod, [0, 2, 3], [6, 0, 0]),
        (lambda x: x**0, [0, 2], [0, 0]),
        (lambda x: 0**x, [0, 2], [0, 0]),
        (lambda x: x // 0.1, [1, 2], [0, 0]),
        (lambda x: 1 % x, [0.1], [-9]),
        (lambda x: pl.fmod(-1, x), [0.1], [9]),
        (lambda x: 1e200 / x, [1e200], [-1e-200]),
        (lambda x: pl.nn.cross_entropy(x[None], [1]), [1e4, 0], [1, -1]),
        (lambda x: x.astype("int32") * x, [2.5], [2]),
    ],
)
def test_the_gradient_at_an_edge(function, x, expected):
    assert_array_equal(pl.grad(lambda x: function(x).sum())(np.float64(x)), expected)


def test_the_mixed_derivative_of_a_power_of_0():
    """PyTorch gives 0 here."""
    assert pl.grad(pl.grad(lambda x, y: x**y), argnums=1)(4.0, 0.0) == 0.25


def test_a_gradient_has_its_arguments_type():
    half, single = pl.grad(lambda a, b: (a * b).sum(), (0, 1))(np.float16([2]), np.float32([3, 4]))
    assert_array_equal(half.numpy(), np.float16([7]), strict=True)
    assert_array_equal(single.numpy(), np.float32([2, 2]), strict=True)


def test_arguments_may_be_trees_and_the_same_array():
    x = np.float64([1, 2])
    value, (tree, other) = pl.value_and_grad(
        lambda p, y, power: (p["w"] ** power * y + p["b"][0]).sum(), argnums=(0, 1)
    )({"w": x, "b": (x,)}, x, power=2)
    assert value == 12
    assert (tree["w"].tolist(), tree["b"][0].tolist(), other.tolist()) == ([2, 8], [1, 1], [1, 4])


def test_an_inner_gradient_tells_its_argument_from_an_outer_one():
    assert pl.grad(lambda x: x * pl.grad(lambda y: x + y)(x))(1.0) == 1
    assert pl.grad(lambda x: x * pl.grad(lambda y: x * y)(2.0))(3.0) == 6


def test_a_traced_variable_is_indexed_as_an_array_is():
    x = np.arange(24.0).reshape(2, 3, 4)
    for index in np.s_[1, -1], np.s_[..., None, 1::2], np.s_[::-1, 5:], np.s_[None, :, 2:0:-1, 0]:
        assert_array_equal(pl.jit(lambda x, index=index: x[index].T)(x), x[index].T)
    with pytest.raises((IndexError, ValueError)):
        pl.jit(lambda x: x[2])(x)


@pytest.mark.parametrize(
    ("function", "argument", "error", "message"),
    [
        (lambda x: x * 2, [1.0, 2.0], ValueError, "one element"),
        (lambda x: x * 2.0, 1, TypeError, "int64; expected floats"),
        (lambda x: x > 0, 1.0, TypeError, "bool; expected floats"),
        (lambda x: (x, x), 1.0, TypeError, "returned a tuple"),
        (pl.distributed.broadcast, 1.0, ValueError, "c_broadcast has no gradient"),
    ],
)
def test_what_has_no_gradient_says_why(function, argument, error, message):
    with pytest.raises(error, match=message):
        pl.grad(function)(argument)
