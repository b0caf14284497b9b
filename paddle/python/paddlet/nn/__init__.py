"""Layers. Those with parameters take variables, and the others any array.

A layer's variables are NAME.weight, NAME.bias and so on. Without a name it takes one such as
"linear_0", and layers that are given one name share them. `functional` has each layer as a function
of weights that you give.
"""

from typing import Any

from paddlet._library import call, call_for_all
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
from paddlet.nn import functional
from paddlet.nn._settings import Sides, pair, window_of
from paddlet.nn.functional import avg_pool2d, flatten, max_pool2d, resize

# scripts/generate writes this list, and the import from _nn_ops.
__all__ = [
    "avg_pool2d",
    "batch_norm",
    "celu",
    "conv2d",
    "conv2d_transpose",
    "cross_entropy",
    "dropout",
    "elu",
    "embedding",
    "flatten",
    "functional",
    "gelu",
    "group_norm",
    "gru",
    "hard_shrink",
    "hard_sigmoid",
    "hard_swish",
    "layer_norm",
    "leaky_relu",
    "linear",
    "log_sigmoid",
    "log_softmax",
    "lstm",
    "max_pool2d",
    "mish",
    "multi_head_attention",
    "pixel_shuffle",
    "resize",
    "rms_norm",
    "selu",
    "silu",
    "softmax",
    "softplus",
    "softsign",
    "swish",
    "tanh_shrink",
]


def _features(x: Variable, axis: int) -> Variable:
    return require_variable(x, "x")._with_known_size(axis)


def _layer(kind: str, x: Variable, axis: int, /, **settings: Any) -> Variable:
    result: Variable = call(f"nn.{kind}", {"x": _features(x, axis)}, **settings)
    return result


def linear(x: Variable, size: int, *, bias: bool = True, name: str = "") -> Variable:
    """`x @ weight + bias`, with `size` elements along the last axis."""
    return _layer("linear", x, -1, size=size, bias=bias, name=name)


def conv2d(
    x: Variable,
    channels: int,
    window: Sides,
    *,
    stride: Sides = 1,
    padding: Sides = 0,
    dilation: Sides = 1,
    groups: int = 1,
    bias: bool = True,
    name: str = "",
) -> Variable:
    """A convolution of `x`, which is [batch, channels, height, width]."""
    sides = window_of(stride, padding, dilation, groups)
    return _layer(
        "conv2d", x, 1, channels=channels, window=pair(window), bias=bias, name=name, **sides
    )


def conv2d_transpose(
    x: Variable,
    channels: int,
    window: Sides,
    *,
    stride: Sides = 1,
    padding: Sides = 0,
    output_padding: Sides = 0,
    dilation: Sides = 1,
    groups: int = 1,
    bias: bool = True,
    name: str = "",
) -> Variable:
    """It undoes `conv2d`'s change of size. `output_padding` adds to the far sides."""
    sides = window_of(stride, padding, dilation, groups)
    sides |= {"window": pair(window), "output_padding": pair(output_padding)}
    return _layer("conv2d_transpose", x, 1, channels=channels, bias=bias, name=name, **sides)


def embedding(ids: Variable, count: int, size: int, *, name: str = "") -> Variable:
    """For each id, its row of a table of `count` rows."""
    arrays = {"ids": require_variable(ids, "ids")}
    result: Variable = call("nn.embedding", arrays, count=count, size=size, name=name)
    return result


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
    statistics = {"momentum": momentum, "frozen_statistics": frozen_statistics}
    return _layer("batch_norm", x, 1, epsilon=epsilon, name=name, **statistics)


def layer_norm(x: Variable, *, epsilon: float = 1e-5, name: str = "") -> Variable:
    """Normalises over the last axis."""
    return _layer("layer_norm", x, -1, epsilon=epsilon, name=name)


def rms_norm(x: Variable, *, epsilon: float = 1e-6, name: str = "") -> Variable:
    """Divides by the root mean square of the last axis, and multiplies by a weight."""
    return _layer("rms_norm", x, -1, epsilon=epsilon, name=name)


def group_norm(x: Variable, groups: int, *, epsilon: float = 1e-5, name: str = "") -> Variable:
    """Normalises each image over each group of the channels on axis 1."""
    return _layer("group_norm", x, 1, groups=groups, epsilon=epsilon, name=name)


def lstm(
    x: Variable,
    size: int,
    *,
    layers: int = 1,
    bidirectional: bool = False,
    state: tuple[Any, Any] | None = None,
    lengths: Any = None,
    name: str = "",
) -> tuple[Variable, tuple[Variable, Variable]]:
    """See `functional.lstm`. The weights have PyTorch's names, such as NAME.weight_ih_l0."""
    arrays = {"x": _features(x, -1), "*state": state, "lengths": lengths}
    output, hidden, cell = call_for_all(
        "nn.lstm", arrays, size=size, layers=layers, bidirectional=bidirectional, name=name
    )
    return output, (hidden, cell)


def gru(
    x: Variable,
    size: int,
    *,
    layers: int = 1,
    bidirectional: bool = False,
    state: Any = None,
    lengths: Any = None,
    name: str = "",
) -> tuple[Variable, Variable]:
    """See `functional.gru`. The weights are named as those of `lstm` are."""
    arrays = {"x": _features(x, -1), "state": state, "lengths": lengths}
    output, hidden = call_for_all(
        "nn.gru", arrays, size=size, layers=layers, bidirectional=bidirectional, name=name
    )
    return output, hidden


def multi_head_attention(
    x: Variable,
    heads: int,
    *,
    context: Variable | None = None,
    mask: Any = None,
    causal: bool = False,
    rotary: bool = False,
    cache: tuple[Any, ...] | None = None,
    bias: bool = True,
    name: str = "",
) -> Any:
    """Attention from `x`, which is [batch, length, features], to itself or to `context`.

    Its linear layers are NAME.query, NAME.key, NAME.value and NAME.out. `mask` and `causal` are
    those of `functional.attention`, and `rotary` turns queries and keys by their positions.

    With a `cache` of the earlier keys and values, which starts as (), it returns the output and the
    new cache.
    """
    keys, values = cache or (None, None)
    context = None if context is None else _features(context, -1)
    arrays = {
        "x": _features(x, -1),
        "context": context,
        "mask": mask,
        "keys": keys,
        "values": values,
    }
    settings = {"heads": heads, "causal": causal, "rotary": rotary, "bias": bias, "name": name}
    output, keys, values = call_for_all("nn.multi_head_attention", arrays, **settings)
    return output if cache is None else (output, (keys, values))


def dropout(x: Variable, probability: float = 0.5) -> Variable:
    """Zeroes that share of `x`, afresh in each run, and scales the rest up to make up for it."""
    result: Variable = call("nn.dropout", {"x": require_variable(x, "x")}, probability=probability)
    return result


def cross_entropy(logits: Any, labels: Any) -> Any:
    """The loss of each row of `logits`, whose last axis is the classes.

    `labels` has a class for each row, where -100 means none, or else a weight for each class.

    >>> pl.nn.cross_entropy([[1000.0, 0.0]], [1])
    Tensor([1000.0], dtype=float64)
    """
    return functional.cross_entropy(logits, labels, reduction="none")
