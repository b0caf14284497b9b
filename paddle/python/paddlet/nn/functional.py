"""The layers as functions of weights that you give. They take any arrays, and keep no state."""

from collections.abc import Sequence
from typing import Any

from paddlet import _sizes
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
from paddlet._sizes import ShapeLike
from paddlet._tensor import asarray
from paddlet._variable import Variable
from paddlet.nn._losses import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    cross_entropy,
    huber_loss,
    kl_div,
    l1_loss,
    mse_loss,
    nll_loss,
)
from paddlet.nn._settings import Sides, pair, window_of

# scripts/generate writes this list, and the import from _nn_ops.
__all__ = [
    "attention",
    "avg_pool2d",
    "batch_norm",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "celu",
    "conv2d",
    "conv2d_transpose",
    "cross_entropy",
    "elu",
    "embedding",
    "flatten",
    "gelu",
    "group_norm",
    "gru",
    "hard_shrink",
    "hard_sigmoid",
    "hard_swish",
    "huber_loss",
    "kl_div",
    "l1_loss",
    "layer_norm",
    "leaky_relu",
    "linear",
    "log_sigmoid",
    "log_softmax",
    "lstm",
    "max_pool2d",
    "mish",
    "mse_loss",
    "nll_loss",
    "pixel_shuffle",
    "resize",
    "rms_norm",
    "rotary_embedding",
    "selu",
    "silu",
    "softmax",
    "softplus",
    "softsign",
    "swish",
    "tanh_shrink",
]


def linear(x: Any, weight: Any, bias: Any = None, *, transposed: bool = False) -> Any:
    """`x @ weight + bias`. If `transposed`, the weight is [out, in], as PyTorch keeps it."""
    return call("linear", {"x": x, "weight": weight, "bias": bias}, transposed=transposed)


def conv2d(
    x: Any,
    weight: Any,
    bias: Any = None,
    *,
    stride: Sides = 1,
    padding: Sides = 0,
    dilation: Sides = 1,
    groups: int = 1,
) -> Any:
    """`x` is [batch, in, height, width], and the weight [out, in / groups, height, width]."""
    sides = window_of(stride, padding, dilation, groups)
    return call("conv2d", {"x": x, "weight": weight, "bias": bias}, **sides)


def conv2d_transpose(
    x: Any,
    weight: Any,
    bias: Any = None,
    *,
    stride: Sides = 1,
    padding: Sides = 0,
    output_padding: Sides = 0,
    dilation: Sides = 1,
    groups: int = 1,
) -> Any:
    """The transpose of `conv2d`. The weight is [in, out / groups, height, width]."""
    sides = window_of(stride, padding, dilation, groups) | {"output_padding": pair(output_padding)}
    return call("conv2d_transpose", {"x": x, "weight": weight, "bias": bias}, **sides)


def embedding(ids: Any, weight: Any) -> Any:
    """For each id, its row of the weight."""
    return call("embedding", {"ids": ids, "weight": weight})


def layer_norm(x: Any, weight: Any = None, bias: Any = None, *, epsilon: float = 1e-5) -> Any:
    """Normalises over the last axis."""
    return call("layer_norm", {"x": x, "weight": weight, "bias": bias}, epsilon=epsilon)


def rms_norm(x: Any, weight: Any = None, *, epsilon: float = 1e-6) -> Any:
    """Divides by the root mean square of the last axis."""
    return call("rms_norm", {"x": x, "weight": weight}, epsilon=epsilon)


def group_norm(
    x: Any, groups: int, weight: Any = None, bias: Any = None, *, epsilon: float = 1e-5
) -> Any:
    """Normalises each image over each group of the channels on axis 1."""
    return call(
        "group_norm", {"x": x, "weight": weight, "bias": bias}, groups=groups, epsilon=epsilon
    )


def batch_norm(
    x: Any, mean: Any, variance: Any, weight: Any = None, bias: Any = None, *, epsilon: float = 1e-5
) -> Any:
    """Normalises the channels on axis 1 by the given statistics."""
    arrays = {"x": x, "mean": mean, "variance": variance, "weight": weight, "bias": bias}
    return call("batch_norm", arrays, epsilon=epsilon)


def attention(
    query: Any,
    key: Any,
    value: Any,
    mask: Any = None,
    *,
    causal: bool = False,
    scale: float | None = None,
) -> Any:
    """softmax(query @ key.mT * scale) @ value, for arrays of [..., length, size].

    With four axes the second is the heads, and several of the query's may share one of the key's.

    - `mask` broadcasts to [..., queries, keys]. Bools or integers say what may be seen, and floats
      are added. A query that may see nothing gives zeros.
    - With `causal`, a query sees no later key. The last query is level with the last key, so a
      cache is just the earlier keys and values, joined to the new ones.
    - `scale` is by default 1 / sqrt(size).
    """
    arrays = {"query": query, "key": key, "value": value, "mask": mask}
    return call("attention", arrays, causal=causal, scale=scale)


def rotary_embedding(
    x: Any, positions: Any, *, base: float = 10000.0, interleaved: bool = False
) -> Any:
    """Turns pair i of the last axis by the angle position * base ** (-2 * i / size).

    `positions` broadcasts to the other axes. A pair is from the two halves, as in Llama, or if
    `interleaved`, two neighbours.
    """
    return call(
        "rotary_embedding", {"x": x, "positions": positions}, base=base, interleaved=interleaved
    )


def _recurrent(
    kind: str, x: Any, weights: Sequence[Any], state: Any, lengths: Any, bidirectional: bool
) -> list[Any]:
    sized = [w._with_known_size(1) if isinstance(w, Variable) else w for w in weights]
    arrays = {"x": x, "*weights": sized, "*state": state, "lengths": lengths}
    return call_for_all(kind, arrays, bidirectional=bidirectional)


def lstm(
    x: Any,
    weights: Sequence[Any],
    *,
    bidirectional: bool = False,
    state: tuple[Any, Any] | None = None,
    lengths: Any = None,
) -> tuple[Any, tuple[Any, Any]]:
    """Returns the output for `x`, which is [batch, time, features], and the last (hidden, cell).

    - For each layer and direction, `weights` has the matrices of the input and of the state, and
      then their biases, as PaddlePaddle and PyTorch keep them.
    - Each part of `state` is [layers * directions, batch, size], and by default zeros.
    - `lengths` has that of each sequence. Beyond it the output is 0, and the state stays.
    """
    output, hidden, cell = _recurrent("lstm", x, weights, state, lengths, bidirectional)
    return output, (hidden, cell)


def gru(
    x: Any,
    weights: Sequence[Any],
    *,
    bidirectional: bool = False,
    state: Any = None,
    lengths: Any = None,
) -> tuple[Any, Any]:
    """As `lstm`, but the state is one array."""
    first = None if state is None else [state]
    output, hidden = _recurrent("gru", x, weights, first, lengths, bidirectional)
    return output, hidden


def resize(
    x: Any,
    size: ShapeLike | None = None,
    *,
    scale: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool = False,
    antialias: bool = False,
) -> Any:
    """`x` is [batch, channels, ...]. The other axes take a new `size`, or a `scale`.

    `mode` is "nearest", "linear" or "cubic".
    """
    sizes = () if size is None else _sizes.as_symbolic_shape(size)
    sizes *= asarray(x).ndim - 2 if len(sizes) == 1 else 1
    computed = [size for _, size in _sizes.in_slot("", sizes)]
    scales = [] if scale is None else scale if isinstance(scale, Sequence) else [scale]
    settings = {"mode": mode, "align_corners": align_corners, "antialias": antialias}
    return call(
        "resize", {"x": x, "*size": computed}, size=_sizes.hints(sizes), scale=scales, **settings
    )


def _pool(kind: str, x: Any, window: Sides, stride: Sides | None, padding: Sides) -> Any:
    steps = pair(window if stride is None else stride)
    return call(kind, {"x": x}, window=pair(window), stride=steps, padding=pair(padding))


def max_pool2d(x: Any, window: Sides, *, stride: Sides | None = None, padding: Sides = 0) -> Any:
    """The greatest pixel in each window. By default, the windows abut."""
    return _pool("max_pool2d", x, window, stride, padding)


def avg_pool2d(x: Any, window: Sides, *, stride: Sides | None = None, padding: Sides = 0) -> Any:
    """The mean of each window, without the padding. By default, the windows abut."""
    return _pool("avg_pool2d", x, window, stride, padding)


def flatten(x: Any) -> Any:
    """A matrix with a row for each index of the first axis."""
    return call("flatten", {"x": x})
