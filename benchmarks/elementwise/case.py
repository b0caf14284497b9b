"""A row at a size: its data, and the right answer."""

import numpy as np

from . import data
from .data import Array
from .rows import SIZES, Row


def count_wrong(result: Array, expected: Array, tolerance: float | None = None) -> int:
    """How many elements differ in any bit, or by more than a tolerance. NaNs are all alike."""
    if result.shape != expected.shape:
        return expected.size
    if tolerance is not None:
        return int(np.count_nonzero(~(np.abs(result - expected) <= tolerance)))
    if result.dtype != expected.dtype:
        return expected.size
    bits = f"u{expected.itemsize}"
    differs = result.view(bits) != expected.view(bits)
    return int(np.count_nonzero(~(np.isnan(result[differs]) & np.isnan(expected[differs]))))


class Case:
    def __init__(self, row: Row, size: str) -> None:
        self.row = row
        self.size = size
        self.count = SIZES[size]
        self.operands = row.operands(self.count, row.dtype)
        self.expected = row.expected(self.operands, self.count)
        self.out = data.empty(self.expected.shape, row.dtype)

    @property
    def mixes_types(self) -> bool:
        return any(operand.dtype != self.out.dtype for operand in self.operands.values())

    def spoil_out(self) -> None:
        """Keeps one contestant's answer from passing for the next one's."""
        self.out.view(np.uint8).fill(0x55)

    def workspace(self) -> dict[str, Array]:
        """The arrays of an eager peer: the operands, `out`, a temporary `t`, and constants.

        An array of rank 0 saves it converting a Python number in every call.
        """
        numbers = {"zero": 0, "one": 1, "two": 2, "six": 6, "seven": 7}
        numbers_of_gelu = {"half": 0.5, "scale": 0.7978845608, "cubic": 0.044715}
        constants = {
            name: np.array(number, self.row.dtype)
            for name, number in (numbers | numbers_of_gelu).items()
        }
        temporary = data.empty(self.out.shape, self.out.dtype)
        return self.operands | constants | {"out": self.out, "t": temporary}
