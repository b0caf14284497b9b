"""The losses. `reduction` is "mean", "sum", or "none" for the loss of each element or row."""

from typing import Any

from paddlet._library import call
from paddlet._operands import as_float, is_float, moved_to
from paddlet._ops import maximum
from paddlet._tensor import asarray


def _reduced(losses: Any, reduction: str) -> Any:
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f'reduction is {reduction!r}; expected "mean", "sum" or "none"')
    return losses if reduction == "none" else getattr(losses, reduction)()


def _by_element(name: str, x: Any, target: Any, reduction: str, **settings: float) -> Any:
    x = as_float(x)
    arrays = {"x": x, "target": moved_to(asarray(target, x._type_name), x)}
    return _reduced(call(name, arrays, **settings), reduction)


def _by_label(name: str, x: Any, labels: Any, reduction: str) -> Any:
    losses = call(name, {"x": x, "target": labels})
    if reduction != "mean" or is_float(asarray(labels)):
        return _reduced(losses, reduction)
    count = maximum((asarray(labels).astype("int64") != -100).sum(), 1)
    return (losses.sum(dtype="float64") / count).astype(losses._type_name)


def cross_entropy(logits: Any, labels: Any, *, reduction: str = "mean") -> Any:
    """The last axis of `logits` is the classes. `labels` has one for each row, or their weights.

    A label of -100 means none, and the mean leaves that row out.
    """
    return _by_label("cross_entropy", logits, labels, reduction)


def nll_loss(log_probabilities: Any, labels: Any, *, reduction: str = "mean") -> Any:
    """`cross_entropy`, for what `log_softmax` gives."""
    return _by_label("negative_log_likelihood", log_probabilities, labels, reduction)


def mse_loss(x: Any, target: Any, *, reduction: str = "mean") -> Any:
    """The squared error. The two must have one shape."""
    return _by_element("squared_error", x, target, reduction)


def l1_loss(x: Any, target: Any, *, reduction: str = "mean") -> Any:
    """The absolute error. The two must have one shape."""
    return _by_element("absolute_error", x, target, reduction)


def huber_loss(x: Any, target: Any, *, delta: float = 1.0, reduction: str = "mean") -> Any:
    """Half the squared error up to an error of `delta`, and a straight line from there."""
    return _by_element("huber_loss", x, target, reduction, delta=delta)


def binary_cross_entropy(probabilities: Any, labels: Any, *, reduction: str = "mean") -> Any:
    """For labels from 0 to 1. Logarithms are kept above -100."""
    return _by_element("binary_cross_entropy", probabilities, labels, reduction)


def binary_cross_entropy_with_logits(logits: Any, labels: Any, *, reduction: str = "mean") -> Any:
    """`binary_cross_entropy` of the sigmoid, accurate also where that is near 0 or 1."""
    return _by_element("sigmoid_cross_entropy", logits, labels, reduction)


def kl_div(log_probabilities: Any, target: Any, *, reduction: str = "mean") -> Any:
    """target * (log(target) - log_probabilities). The mean is over all the elements."""
    return _by_element("kl_divergence", log_probabilities, target, reduction)
