"""The arrays that every contestant works on."""

import functools
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]

ALIGNMENT = 64


def empty(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """An array that starts on a cache line, which also lets JAX use it without a copy."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.empty(size + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)


@functools.lru_cache(maxsize=2)
def random(count: int, dtype: str, *, is_divisor: bool = False, limit: float = 100) -> Array:
    """Values of either sign: floats below `limit` in size, or integers of the type's full range.

    There is no 0 and no most negative integer, on which some peers raise or crash.
    """
    generator = np.random.default_rng(int(is_divisor))
    values = empty((count,), dtype)
    if values.dtype.kind == "f":
        values[:] = generator.uniform(-limit, limit, count)
    else:
        info = np.iinfo(dtype)
        values[:] = generator.integers(-info.max, info.max, count, endpoint=True)
        if is_divisor:
            # Were divisors as large as dividends, most quotients would be 0 or -1.
            values >>= generator.integers(0, info.bits - 1, count, np.int8)
    values[values == 0] = 1
    return values
