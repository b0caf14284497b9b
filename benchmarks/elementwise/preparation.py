"""How the time to prepare a program grows with its length."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import paddlet as pl

from .results import Preparation

SMALL, LARGE = 10_000, 100_000

_FEED = {"x": np.array([[1, -2], [3, -4]], np.int32), "y": np.array([12345, -54321], np.int32)}
_ROUNDS = 7


def _long_chain(x: Any, y: Any, ops: int) -> Any:
    for _ in range(ops // 4):
        x = ((x * y + y) ^ y) - y
    return x


def _small_groups(x: Any, y: Any, ops: int) -> Any:
    """A reshape, which is not elementwise, follows every four ops."""
    for group in range(ops // 5):
        x = _long_chain(x, y, 4).reshape((2, 2) if group % 2 else (2, 1, 2))
    return x


def _first_run(compute: Callable[..., Any], ops: int) -> Callable[[], float]:
    """Returns a timer of a new executor's first run. On four elements, that is all preparation."""
    with pl.program_guard(pl.Program()) as program:
        inputs = [pl.data(name, array.shape, array.dtype) for name, array in _FEED.items()]
        program.output("out", compute(*inputs, ops))
    expected = compute(*_FEED.values(), ops)

    def timer() -> float:
        executor = pl.Executor()
        start = time.perf_counter()
        (result,) = executor.run(program, _FEED)
        seconds = time.perf_counter() - start
        if not np.array_equal(result, expected):
            raise SystemExit(f"Paddlet has the result of a program of {ops} ops wrong")
        return seconds

    return timer


def _measure(name: str, compute: Callable[..., Any]) -> Preparation:
    small, large = _first_run(compute, SMALL), _first_run(compute, LARGE)
    rounds = [(small(), large()) for _ in range(_ROUNDS)]
    return Preparation(name, *(statistics.median(each) for each in zip(*rounds, strict=True)))


def preparations() -> list[Preparation]:
    return [_measure("one long chain", _long_chain), _measure("many small groups", _small_groups)]
