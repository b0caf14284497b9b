"""A row's data, its right answer, and each library's way to compute it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

import paddlet as pl

from ..elementwise import data
from ..elementwise.contestants import PADDLET
from ..elementwise.data import Array
from ..elementwise.form import Form
from .rows import Operand, Row

# As a share of the greatest result. They catch wrong answers; the tests hold the error bounds.
_TOLERANCES = {"bfloat16": 2**-6, "float16": 2**-8, "float32": 1e-4, "float64": 1e-9}


def _random(operand: Operand, dtype: str, generator: np.random.Generator) -> Array:
    """NumPy has no bfloat16, so those are held as float32."""
    shape = operand.shape
    if operand.kind == "mask":
        return generator.random(shape) < 0.3
    if operand.kind == "indices":
        return generator.integers(operand.limit, size=shape)
    if operand.is_transposed:
        shape = (*shape[:-2], shape[-1], shape[-2])
    values = data.empty(shape, "float32" if dtype == "bfloat16" else dtype)
    if operand.kind == "distinct":
        values[...] = generator.permutation(values.size).reshape(shape) / 7 - 1000
    else:
        values[...] = generator.standard_normal(shape) * (1000 if values.dtype.kind == "i" else 1)
    if operand.kind == "positive":
        np.exp(values, out=values)
    if dtype == "bfloat16":
        values.view(np.uint32)[...] &= 0xFFFF0000
    return values


class _Form(Form):
    def result(self) -> Array:
        out = self.scope["out"]
        exact = out.double() if isinstance(out, torch.Tensor) else out.astype("float64")
        return np.asarray(exact).reshape(-1)


@dataclass(frozen=True)
class _Heading:
    name: str
    tolerance: float
    is_main: bool = True


class Case:
    """It has what `timing.measure` reads of an elementwise case, with threads in place of size."""

    def __init__(self, row: Row, threads: int) -> None:
        generator = np.random.default_rng(0)
        self._source, self._threads = row, threads
        self._arrays = {
            name: _random(operand, row.dtype, generator) for name, operand in row.operands.items()
        }
        widest = self._operands(lambda x: x, lambda x: x.astype("float64"))
        self.expected = np.asarray(eval(row.numpy, widest | {"xp": np}), "float64").reshape(-1)
        tolerance = _TOLERANCES.get(row.dtype, 0) * np.abs(self.expected).max()
        if row.title.startswith("arg"):
            tolerance = 0
        self.row = _Heading(row.name, float(tolerance))
        self.size = f"{threads} thread{'s' * (threads > 1)}"

    def spoil_out(self) -> None:
        """There is nothing to spoil: each call makes a new result."""

    def _operands(
        self, wrap: Callable[[Array], Any], convert: Callable[[Any], Any]
    ) -> dict[str, Any]:
        operands = {}
        for name, array in self._arrays.items():
            x = convert(wrap(array)) if array.dtype.kind == "f" else wrap(array)
            operands[name] = x.mT if self._source.operands[name].is_transposed else x
        return operands

    def _form(self, expression: str, scope: dict[str, Any]) -> Form:
        return _Form(f"out = {expression}", scope, self._threads)

    def with_paddlet(self) -> Iterator[Form]:
        dtype = self._source.dtype
        operands = self._operands(pl.asarray, lambda x: x.astype(dtype, copy=False))
        yield self._form(self._source.paddlet, operands | {"xp": pl, "nn": pl.nn.functional})

    def with_numpy(self) -> Iterator[Form]:
        if self._source.dtype != "bfloat16":
            operands = self._operands(lambda x: x, lambda x: x)
            yield self._form(self._source.numpy, operands | {"xp": np})

    def with_torch(self) -> Iterator[Form]:
        dtype = getattr(torch, self._source.dtype)
        operands = self._operands(torch.from_numpy, lambda x: x.to(dtype))
        yield self._form(self._source.torch, operands | {"xp": torch, "nn": torch.nn.functional})


CONTESTANTS: dict[str, Any] = {
    PADDLET: Case.with_paddlet,
    "NumPy": Case.with_numpy,
    "PyTorch": Case.with_torch,
}
