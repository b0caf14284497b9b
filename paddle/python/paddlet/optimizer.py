"""The rules that update parameters. docs/training.md has their formulas."""

import dataclasses
from collections.abc import Iterable
from typing import ClassVar

from paddlet import _core, _dtypes, _gradients
from paddlet._dtypes import DTypeLike
from paddlet._schedules import (
    CosineDecay,
    ExponentialDecay,
    LinearDecay,
    MilestoneDecay,
    Schedule,
    StepDecay,
    Warmup,
)
from paddlet._variable import Variable, require_variable

__all__ = [
    "SGD",
    "Adam",
    "AdamW",
    "CosineDecay",
    "ExponentialDecay",
    "LinearDecay",
    "MilestoneDecay",
    "Momentum",
    "StepDecay",
    "Warmup",
]


@dataclasses.dataclass(eq=False)
class _Optimizer:
    learning_rate: float | Variable = 1e-3
    """A variable with one element may be fed, or computed."""

    schedule: Schedule | None = dataclasses.field(default=None, kw_only=True)
    """From the number of steps so far to a factor on the rate. It becomes part of the program."""

    name: str = dataclasses.field(default="", kw_only=True)
    """What its variables start with; by default "optimizer_0" and so on."""

    def __setattr__(self, name: str, value: object) -> None:
        if vars(self).get("_is_used"):
            raise AttributeError(
                f"minimize has put the optimizer's settings in the program, so a new {name} would "
                "change nothing; make a new optimizer, or for a rate that varies, give a variable "
                "or a schedule"
            )
        super().__setattr__(name, value)

    def minimize(
        self,
        loss: Variable,
        parameters: Variable | Iterable[Variable] | None = None,
        *,
        clip_value: float | None = None,
        clip_norm: float | None = None,
        precision: DTypeLike = "float32",
        loss_scale: float = 32768.0,
        growth_interval: int = 1000,
        data_parallel: bool = False,
        bucket_bytes: int = 25 << 20,
    ) -> list[tuple[Variable, Variable]]:
        """Makes each run of the loss's program a step of training.

        Returns each parameter with its gradient, as the update takes it.

        - `clip_value` bounds each element of the gradients, and then `clip_norm` their length.
        - `precision` may be float16 or bfloat16. With float16 the loss is scaled, at first by
          `loss_scale`. An overflow skips the step and halves that, and `growth_interval` good
          steps in a row double it.
        - With `data_parallel`, the ranks start from rank 0's parameters, and average their
          gradients in buckets of about `bucket_bytes`.
        """
        pairs = _core.minimize(
            require_variable(loss, "loss"),
            self,
            _gradients.listed(parameters),
            clip_value,
            clip_norm,
            _dtypes.name_of(precision),
            loss_scale,
            growth_interval,
            data_parallel,
            bucket_bytes,
        )
        vars(self)["_is_used"] = True
        return pairs


@dataclasses.dataclass(eq=False, kw_only=True)
class SGD(_Optimizer):
    """Steps against the gradient."""

    _kind: ClassVar[str] = "Sgd"

    weight_decay: float = 0.0


@dataclasses.dataclass(eq=False, kw_only=True)
class Momentum(_Optimizer):
    """Steps against a running sum of gradients."""

    _kind: ClassVar[str] = "Momentum"

    momentum: float = 0.9
    nesterov: bool = False
    weight_decay: float = 0.0


@dataclasses.dataclass(eq=False, kw_only=True)
class Adam(_Optimizer):
    """Scales each step by running moments of the gradient, which the weight decay joins."""

    _kind: ClassVar[str] = "Adam"

    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8
    weight_decay: float = 0.0


@dataclasses.dataclass(eq=False, kw_only=True)
class AdamW(Adam):
    """Adam, with weight decay apart from the gradient."""

    _kind: ClassVar[str] = "AdamW"

    weight_decay: float = 0.01
