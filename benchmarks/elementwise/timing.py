"""Checks every form of a case, and times them in turn."""

import contextlib
import math
import random
import statistics
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .case import Case, count_wrong
from .form import Contestant, Form
from .results import Cell, Timing

_SAMPLE_SECONDS = 0.003
_LONG_CALL_SECONDS = 0.04  # Too long to notice a cold start.
_FEWEST_ROUNDS = 5


def _another_thread_runs() -> bool:
    for thread in Path("/proc/self/task").iterdir():
        if int(thread.name) != threading.get_native_id():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # It has just ended.
                if (thread / "stat").read_text().rpartition(")")[2].split()[0] == "R":
                    return True
    return False


def _await_quiet() -> None:
    """Pools spin for a while after a job, on cores that the next contestant needs."""
    deadline = time.monotonic() + 10
    while _another_thread_runs():
        if time.monotonic() > deadline:
            raise RuntimeError("a thread never goes to sleep; is OMP_WAIT_POLICY set to active?")
        time.sleep(0.0005)


@dataclass
class _Entry:
    contestant: str
    form: Form
    wrong: int
    fastest: float
    samples: list[float] = field(default_factory=list)

    def take_sample(self) -> None:
        calls = math.ceil(_SAMPLE_SECONDS / self.fastest)
        _await_quiet()
        if self.fastest < _LONG_CALL_SECONDS:
            self.form.run(math.ceil(calls / 2))  # Wakes its threads, and makes the caches its own.
        self.samples.append(self.form.run(calls))
        self.fastest = min(self.fastest, self.samples[-1])

    def timing(self) -> Timing:
        return Timing(
            seconds=statistics.median(self.samples),
            fastest_seconds=min(self.samples),
            samples=len(self.samples),
            wrong=self.wrong,
            threads=self.form.threads,
            statement=self.form.statement,
            note=self.form.note,
        )


def _enter(case: Case, contestant: str, form: Form) -> _Entry:
    form.run()  # Compiles, and touches fresh pages.
    case.spoil_out()
    seconds = form.run()
    expected = case.expected if form.expected is None else form.expected
    wrong = count_wrong(form.result(), expected, case.row.tolerance)
    return _Entry(contestant, form, wrong, seconds)


def measure(case: Case, contestants: Mapping[str, Contestant], seconds: float) -> Cell:
    entries = [
        _enter(case, name, form) for name, forms in contestants.items() for form in forms(case)
    ]
    order = random.Random(0)
    deadline = time.monotonic() + seconds
    while len(entries[0].samples) < _FEWEST_ROUNDS or time.monotonic() < deadline:
        for entry in order.sample(entries, len(entries)):
            entry.take_sample()
    timings: dict[str, list[Timing]] = {}
    for entry in entries:
        timings.setdefault(entry.contestant, []).append(entry.timing())
    return Cell(case.row.name, case.size, case.row.is_main, timings)
