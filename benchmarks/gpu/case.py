"""A row at a size on the GPU: its data, and the right answer."""

import math
from typing import Any

import numpy as np

import paddlet as pl

from ..elementwise.case import count_wrong
from ..elementwise.data import Array
from ..elementwise.rows import Row

SIZES = {"1K": 1 << 10, "1M": 1 << 20, "16M": 1 << 24, "256M": 1 << 28}

# NumPy would take minutes over the largest size, so the data is a block of this size, repeated.
_BLOCK = 1 << 20


class Case:
    def __init__(self, row: Row, size: str) -> None:
        self.row = row
        self.count = SIZES[size]
        block = min(self.count, _BLOCK)
        operands = row.operands(block, row.dtype)
        self._expected = row.expected(operands, block)
        self._repeats = _repeats(self._expected.shape, self.count // block)
        self.operands = {name: self._repeat(each) for name, each in operands.items()}
        self.is_transposed = [not each.flags.c_contiguous for each in operands.values()]

    @property
    def bytes_moved(self) -> int:
        """If each operand is read once, and the result written once."""
        read = sum(x.size * np.dtype(x.dtype).itemsize for x in self.operands.values())
        return read + self.count * np.dtype(self.row.dtype).itemsize

    def count_wrong(self, result: Any) -> int:
        """Among the first, the middle and the last of the result's blocks."""
        tensor = pl.from_dlpack(result)
        shape = self._expected.shape
        if tensor.shape != tuple(
            size * count for size, count in zip(shape, self._repeats, strict=True)
        ):
            return self.count
        last = max(self._repeats) - 1
        wrong = 0
        for place in {0, last // 2, last}:
            starts = [
                size * min(place, n - 1) for size, n in zip(shape, self._repeats, strict=True)
            ]
            block = tuple(slice(at, at + size) for at, size in zip(starts, shape, strict=True))
            wrong += count_wrong(tensor[block].numpy(), self._expected, self.row.tolerance)
        return wrong

    def _repeat(self, block: Array) -> pl.Tensor:
        if not block.flags.c_contiguous:
            return self._repeat(block.T).T
        counts = zip(block.shape, self._repeats[-block.ndim :], strict=True)
        tensor: pl.Tensor = pl.tile(
            pl.asarray(block, device="cuda"), [1 if size == 1 else n for size, n in counts]
        )
        return tensor


def _repeats(shape: tuple[int, ...], factor: int) -> tuple[int, ...]:
    """A square stays one, and anything else grows along its first axis."""
    if len(shape) == 2 and shape[0] == shape[1]:
        return (math.isqrt(factor),) * 2
    return (factor,) + (1,) * (len(shape) - 1)
