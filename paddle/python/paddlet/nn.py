"""Layers. Those with parameters take variables, and the others any array.

A layer's variables are NAME.weight, NAME.bias and so on. Without a name it takes one such as
"linear_0", and layers that are given one name share them.
"""

from typing import Any, TypeAlias

from paddlet import _core
from paddlet._nn_ops import (
    celu,
    elu,
    gelu,
    hard_shrink,
    hard_sigmoid,
    hard_swish,
    leaky_relu,
    log_sigmoid,
    log_softmax,
    mish,
    pixel_shuffle,
    selu,
    silu,
    softmax,
    softplus,
    softsign,
    swish,
    tanh_shrink,
)
from paddlet._variable import Variable, require_variable

# scripts/generate writes this list, and the import from _nn_ops.
__all__ = [
    "avg_pool2d",
    "batch_norm",
    "celu",
    "conv2d",
    "cross_entropy",
    "dropout",
    "elu",
    "embedding",
    "flatten",
    "gelu",
    "hard_shrink",
    "hard_sigmoid",
    "hard_swish",
    "layer_norm",
    "leaky_relu",
    "linear",
    "log_sigmoid",
    "log_softmax",
    "max_pool2d",
    "mish",
    "pixel_shuffle",
    "selu",
    "silu",
    "softmax",
    "softplus",
    "softsign",
    "swish",
    "tanh_shrink",
]

_Sides: TypeAlias = int | tuple[int, int]


def _pair(sides: _Sides) -> tuple[int, ...]:
    return tuple(sides) if isinstance(sides, tuple | list) else (sides, sides)


def _features(x: Variable, axis: int) -> Variable:
    return require_variable(x, "x")._with_known_size(axis)


def linear(x: Variable, size: int, *, bias: bool = True, name: str = "") -> Variable:
    """`x @ weight + bias`, with `size` elements along the last axis."""
    return _core.linear(_features(x, -1), size, name, bias)


def conv2d(
    x: Variable,
    channels: int,
    window: _Sides,
    *,
    stride: _Sides = 1,
    padding: _Sides = 0,
    dilation: _Sides = 1,
    groups: int = 1,
    bias: bool = True,
    name: str = "",
) -> Variable:
    """A convolution of `x`, which is [batch, channels, height, width]."""
    sides = _pair(window), _pair(stride), _pair(padding), _pair(dilation)
    return _core.conv2d(_features(x, 1), channels, *sides, groups, name, bias)


def embedding(ids: Variable, count: int, size: int, *, name: str = "") -> Variable:
    """For each id, its row of a table of `count` rows."""
    return _core.embedding(require_variable(ids, "ids"), count, size, name)


def batch_norm(
    x: Variable,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    frozen_statistics: bool = False,
    name: str = "",
) -> Variable:
    """Normalises over all axes but axis 1, and keeps running statistics for inference.

    With `frozen_statistics` it goes by those in training too, and leaves them as they are.
    """
    return _core.batch_norm(_features(x, 1), name, epsilon, momentum, frozen_statistics)


def layer_norm(x: Variable, *, epsilon: float = 1e-5, name: str = "") -> Variable:
    """Normalises over the last axis."""
    return _core.layer_norm(_features(x, -1), name, epsilon)


def dropout(x: Variable, probability: float = 0.5) -> Variable:
    """Zeroes that share of `x`, afresh in each run, and scales the rest up to make up for it."""
    return _core.dropout(require_variable(x, "x"), probability)


def _pool_sides(window: _Sides, stride: _Sides | None, padding: _Sides) -> tuple[Any, ...]:
    return _pair(window), None if stride is None else _pair(stride), _pair(padding)


def max_pool2d(x: Any, window: _Sides, *, stride: _Sides | None = None, padding: _Sides = 0) -> Any:
    """The greatest pixel in each window. By default, the windows abut."""
    return _core.max_pool2d(x, *_pool_sides(window, stride, padding))


def avg_pool2d(x: Any, window: _Sides, *, stride: _Sides | None = None, padding: _Sides = 0) -> Any:
    """The mean of each window, without the padding. By default, the windows abut."""
    return _core.avg_pool2d(x, *_pool_sides(window, stride, padding))


def flatten(x: Any) -> Any:
    """A matrix with a row for each index of the first axis."""
    return _core.flatten(x)


def cross_entropy(logits: Any, labels: Any) -> Any:
    """The loss of each row of `logits`, whose last axis is the classes.

    `labels` has a class for each row, where -100 means none, or else a weight for each class.

    >>> pl.nn.cross_entropy([[1000.0, 0.0]], [1])
    Tensor([1000.0], dtype=float64)
    """
    return _core.cross_entropy(logits, labels)
