"""Schedules for the learning rate. Each maps the number of steps so far to a factor on the rate."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from paddlet import _library
from paddlet._elementwise import where
from paddlet._ops import maximum
from paddlet._tensor import asarray

Schedule: TypeAlias = Callable[[Any], Any]


class _BuiltIn:
    def __call__(self, step: Any) -> Any:
        return _library.call(type(self).__name__, {"step": asarray(step, "float64")}, **vars(self))


@dataclasses.dataclass(frozen=True)
class LinearDecay(_BuiltIn):
    """From 1 to `last` along a line, over so many steps, and `last` from then on."""

    steps: int
    last: float = 0.0


@dataclasses.dataclass(frozen=True)
class CosineDecay(_BuiltIn):
    """The same, along half a cosine.

    >>> pl.optimizer.CosineDecay(100)(50)
    Tensor(0.5, dtype=float64)
    """

    steps: int
    last: float = 0.0


@dataclasses.dataclass(frozen=True)
class ExponentialDecay(_BuiltIn):
    """Smoothly, times `factor` for every so many steps."""

    factor: float
    steps: int = 1


@dataclasses.dataclass(frozen=True)
class StepDecay(_BuiltIn):
    """Times `factor` after every so many steps."""

    factor: float
    steps: int


@dataclasses.dataclass(frozen=True)
class MilestoneDecay(_BuiltIn):
    """Times `factor` at each of those steps."""

    factor: float
    milestones: Sequence[int]


@dataclasses.dataclass(frozen=True)
class Warmup:
    """Up to 1 in so many even steps, and then `later` from its own step 0, if it is given."""

    steps: int
    later: Schedule | None = None

    def __call__(self, step: Any) -> Any:
        count = asarray(step, "float64")
        rising = _library.call("Warmup", {"step": count}, steps=self.steps)
        if self.later is None:
            return rising
        return where(count < self.steps, rising, self.later(maximum(count - self.steps, 0)))
