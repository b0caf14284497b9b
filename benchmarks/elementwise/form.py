"""One way for a contestant to compute a case."""

import os
import timeit
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from .case import Case
from .data import Array

CORES = len(os.sched_getaffinity(0))


@dataclass
class Form:
    """A statement that leaves its result in `out`.

    It is text so that it can be pasted into the timing loop, with no call around it, and so that
    the results can show just what was timed.
    """

    statement: str
    scope: dict[str, Any]
    threads: int = 1
    set_threads: Callable[[int], object] | None = None
    note: str = ""  # What the statement does not show.
    expected: Array | None = None  # If not the case's answer.

    def __post_init__(self) -> None:
        self.scope = dict(self.scope)
        self._timer = timeit.Timer(self.statement, "global out", globals=self.scope)

    def run(self, calls: int = 1) -> float:
        """Returns the seconds that a call took."""
        if self.set_threads is not None:
            self.set_threads(self.threads)
        return self._timer.timeit(calls) / calls

    def result(self) -> Array:
        return np.asarray(self.scope["out"])


# It gives no form for a case that it cannot do.
Contestant: TypeAlias = Callable[[Case], Iterable[Form]]


def thread_counts(case: Case) -> list[int]:
    """The counts that are worth trying for a peer."""
    half = max(CORES // 2, min(CORES, 2))
    return sorted({"1K": {1}, "64K": {1, half, CORES}, "16M": {half, CORES}}[case.size])
