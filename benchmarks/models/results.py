"""What a run has measured."""

import dataclasses
import json
import statistics
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .runtimes import PADDLET


@dataclass
class Measurement:
    form: str
    seconds: float
    start_seconds: float  # From starting the process to the first result.
    peak_bytes: int
    error: float  # The largest, against Paddle Inference without oneDNN.


@dataclass
class Cell:
    row: str
    threads: int
    in_float32: str | None  # As in Row.
    multiply_adds: float = 0
    measurements: dict[str, list[Measurement]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    def least(self, runtime: str, figure: str = "seconds") -> float | None:
        """Among a runtime's forms."""
        return min(
            (getattr(each, figure) for each in self.measurements.get(runtime, [])), default=None
        )

    def is_fair_to(self, rivals: Iterable[str]) -> bool:
        """Not if one of them had to make do without its other form."""
        return not any(who.startswith(f"{rival} with") for who in self.failures for rival in rivals)

    def speedup(self, rivals: Iterable[str]) -> float | None:
        times = [time for rival in rivals if (time := self.least(rival))]
        return min(times) / self.measurements[PADDLET][0].seconds if times else None


@dataclass
class Results:
    machine: dict[str, str]
    versions: dict[str, str]
    installed_bytes: dict[str, int]
    peak_rate: float  # Multiply-adds in a second, on one core.
    cells: list[Cell] = field(default_factory=list)
    resident_bytes: dict[str, int] = field(default_factory=dict)  # By the count of runs.

    @property
    def thread_counts(self) -> list[int]:
        return sorted({cell.threads for cell in self.cells})

    def at(self, threads: int) -> list[Cell]:
        return [cell for cell in self.cells if cell.threads == threads]

    def mean_speedup(self, threads: int, rivals: Iterable[str]) -> float | None:
        cells = [
            cell for cell in self.at(threads) if cell.is_fair_to(rivals) and not cell.in_float32
        ]
        speedups = [ratio for cell in cells if (ratio := cell.speedup(rivals))]
        return statistics.geometric_mean(speedups) if speedups else None

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(dataclasses.asdict(self), indent=1))

    @staticmethod
    def load(path: Path) -> "Results":
        saved = json.loads(path.read_text())
        for cell in saved["cells"]:
            for forms in cell["measurements"].values():
                forms[:] = [Measurement(**each) for each in forms]
        return Results(**saved | {"cells": [Cell(**cell) for cell in saved["cells"]]})
