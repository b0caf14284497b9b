"""The functions that are one op each.

Written by scripts/generate from the op records. Do not edit.
"""

from typing import Any

from paddlet._run_op import run_op
from paddlet._ufuncs import unary

log_sigmoid = unary("log_sigmoid", """log(sigmoid(x)).""", "nn")
mish = unary("mish", """x * tanh(softplus(x)).""", "nn")
selu = unary("selu", """scale * elu(x).""", "nn")
silu = unary("silu", """x * sigmoid(x).""", "nn")
softsign = unary("softsign", """x / (1 + |x|).""", "nn")
tanh_shrink = unary("tanh_shrink", """x - tanh(x).""", "nn")


def celu(x: Any, alpha: float = 1.0, *, out: Any = None) -> Any:
    """x above 0, and else alpha * (exp(x / alpha) - 1).

    alpha: Minus the limit far below 0.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"alpha": alpha}
    return run_op("celu", inputs, attrs, out)


def elu(x: Any, alpha: float = 1.0, *, out: Any = None) -> Any:
    """x above 0, and else alpha * (exp(x) - 1).

    alpha: Minus the limit far below 0.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"alpha": alpha}
    return run_op("elu", inputs, attrs, out)


def gelu(x: Any, approximate: bool = False, *, out: Any = None) -> Any:
    """x / 2 * (1 + erf(x / sqrt(2))).

    approximate: Whether to use the form with tanh.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"approximate": approximate}
    return run_op("gelu", inputs, attrs, out)


def hard_shrink(x: Any, threshold: float = 0.5, *, out: Any = None) -> Any:
    """x, or 0 where |x| <= threshold.

    threshold: The bound.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"threshold": threshold}
    return run_op("hard_shrink", inputs, attrs, out)


def hard_sigmoid(x: Any, slope: float = 0.2, offset: float = 0.5, *, out: Any = None) -> Any:
    """clip(slope * x + offset, 0, 1).

    slope: The slope.
    offset: The value at 0.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"slope": slope, "offset": offset}
    return run_op("hard_sigmoid", inputs, attrs, out)


def hard_swish(
    x: Any,
    offset: float = 3.0,
    threshold: float = 6.0,
    scale: float = 6.0,
    *,
    out: Any = None,
) -> Any:
    """x * clip(x + offset, 0, threshold) / scale.

    offset: What is added to X before it is clipped.
    threshold: The upper bound.
    scale: The divisor.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"offset": offset, "threshold": threshold, "scale": scale}
    return run_op("hard_swish", inputs, attrs, out)


def leaky_relu(x: Any, alpha: float = 0.02, *, out: Any = None) -> Any:
    """x, times alpha where it is negative.

    alpha: The slope below 0.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"alpha": alpha}
    return run_op("leaky_relu", inputs, attrs, out)


def log_softmax(x: Any, axis: int = -1, *, out: Any = None) -> Any:
    """x - log(sum(exp(x))).

    axis: The axis that the sum is over.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"axis": axis}
    return run_op("log_softmax", inputs, attrs, out)


def pixel_shuffle(
    x: Any,
    upscale_factor: int,
    data_format: str = "NCHW",
    *,
    out: Any = None,
) -> Any:
    """x with each r * r channels spread over a square of r by r pixels.

    upscale_factor: The factor r by which height and width grow.
    data_format: Whether the channels are axis 1 or the last axis.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"upscale_factor": upscale_factor, "data_format": data_format}
    return run_op("pixel_shuffle", inputs, attrs, out)


def softmax(x: Any, axis: int = -1, *, out: Any = None) -> Any:
    """exp(x) / sum(exp(x)).

    axis: The axis that the sum is over.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"axis": axis}
    return run_op("softmax", inputs, attrs, out)


def softplus(x: Any, beta: float = 1.0, threshold: float = 20.0, *, out: Any = None) -> Any:
    """log(1 + exp(beta * x)) / beta.

    beta: The factor of X inside the function.
    threshold: Where beta * X is above this, the result is X.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"beta": beta, "threshold": threshold}
    return run_op("softplus", inputs, attrs, out)


def swish(x: Any, beta: float = 1.0, *, out: Any = None) -> Any:
    """x * sigmoid(beta * x).

    beta: The factor of X inside the function.
    """
    inputs: dict[str, Any] = {"X": x}
    attrs: dict[str, Any] = {"beta": beta}
    return run_op("swish", inputs, attrs, out)
