"""What is computed."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from .data import Array, random

SIZES = {"1K": 1 << 10, "64K": 1 << 16, "16M": 1 << 24}

DIVIDE_RELU6 = "clip(a / b, 0, 6)"
CHAIN = "clip((a*b + a - b) / (b*b + 1), 0, 6)"
DIVMOD_CHAIN = "maximum(a // b, a % b) * 2 + 1"
GELU = "0.5 * a * (1 + tanh(0.7978845608 * (a + 0.044715 * a*a*a)))"
EYE = "eye(n, dtype=float32)"
FUSED = (DIVIDE_RELU6, CHAIN, DIVMOD_CHAIN, GELU)  # The formulas of more than one op.

Operands: TypeAlias = dict[str, Array]


def _pair(count: int, dtype: str) -> Operands:
    return {"a": random(count, dtype), "b": random(count, dtype, is_divisor=True)}


def _single(count: int, dtype: str) -> Operands:
    return {"a": random(count, dtype)}


def _short_rows(count: int, dtype: str) -> Operands:
    a, b = _pair(count, dtype).values()
    return {"a": a.reshape(-1, 4), "b": b[:4]}


def _mixed(count: int, dtype: str) -> Operands:
    return {"a": random(count, "int32"), "b": random(count, dtype)}


def _transposed(count: int, dtype: str) -> Operands:
    a, b = (each.reshape(math.isqrt(count), -1) for each in _pair(count, dtype).values())
    return {"a": a, "b": b.T}


def _outer(count: int, dtype: str) -> Operands:
    a, b = _pair(math.isqrt(count), dtype).values()
    return {"a": a.reshape(-1, 1), "b": b.reshape(1, -1)}


def _activations(count: int, dtype: str) -> Operands:
    return {"a": random(count, dtype, limit=4)}  # Further out, tanh is flat.


@dataclass(frozen=True)
class Row:
    name: str
    dtype: str  # Of the result.
    formula: str
    operands: Callable[[int, str], Operands] = _pair
    is_main: bool = True  # Whether it counts in the geometric mean.
    tolerance: float | None = None  # Absolute, from a float64 reference. None is bit for bit.

    def function(self, library: Any, operands: Iterable[str], count: int) -> Callable[..., Any]:
        """The formula as a function of the operands, in a library that has NumPy's names."""
        names = ("clip", "eye", "float32", "fmod", "maximum", "tanh")
        scope = {name: getattr(library, name) for name in names} | {"n": math.isqrt(count)}
        function: Callable[..., Any] = eval(f"lambda {', '.join(operands)}: {self.formula}", scope)
        return function

    def expected(self, operands: Operands, count: int) -> Array:
        # Left to itself, NumPy would add int32 to float32 in float64.
        dtype = self.dtype if self.tolerance is None else "float64"
        converted = (each.astype(dtype, copy=False) for each in operands.values())
        result: Array = self.function(np, operands, count)(*converted)
        return result


ROWS = (
    Row("float32 add", "float32", "a + b"),
    Row("float32 divide", "float32", "a / b"),
    Row("float32 maximum", "float32", "maximum(a, b)"),
    Row("float32 divide, relu6", "float32", DIVIDE_RELU6),
    Row("float32 remainder", "float32", "a % b"),
    Row("float32 fmod", "float32", "fmod(a, b)"),
    Row("float32 [n/4, 4] / [4]", "float32", "a / b", _short_rows),
    Row("float16 floor divide", "float16", "a // b"),
    Row("float32 floor divide", "float32", "a // b"),
    Row("float64 floor divide", "float64", "a // b"),
    Row("int32 floor divide", "int32", "a // b"),
    Row("int64 floor divide", "int64", "a // b"),
    Row("int32 floor divide by 7", "int32", "a // 7", _single),
    Row("int64 floor divide by 7", "int64", "a // 7", _single),
    Row("int32 remainder", "int32", "a % b"),
    Row("float32 clip chain", "float32", CHAIN),
    Row("int32 divmod chain", "int32", DIVMOD_CHAIN),
    Row("int32 + float32", "float32", "a + b", _mixed, is_main=False),
    Row("float32 add, transposed", "float32", "a + b", _transposed, is_main=False),
    Row("float32 [n, 1] + [1, m]", "float32", "a + b", _outer, is_main=False),
    # About 4 ULP of the largest results.
    Row("float32 tanh-GELU", "float32", GELU, _activations, is_main=False, tolerance=1e-6),
    Row("float32 eye", "float32", EYE, lambda *_: {}, is_main=False),
)
