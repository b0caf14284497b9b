"""What a run found."""

import dataclasses
import json
import statistics
from dataclasses import dataclass, field
from pathlib import Path

from .contestants import PADDLET, PEERS

PLAIN_LOOP = "plain loop"
HAND_LOOP = "hand loop"


def on_one_thread(contestant: str) -> str:
    return f"{contestant}, 1 thread"


@dataclass(frozen=True)
class Timing:
    seconds: float  # The median of the samples.
    fastest_seconds: float
    samples: int
    wrong: int  # How many elements.
    threads: int
    statement: str
    note: str


@dataclass(frozen=True)
class Cell:
    """Every form of every contestant, on one row at one size."""

    row: str
    size: str
    is_main: bool
    timings: dict[str, list[Timing]]

    def best(self, contestant: str) -> Timing:
        """Its fastest exact form, or if it has none, its fastest."""
        return min(self.timings[contestant], key=lambda each: (each.wrong > 0, each.seconds))

    def speedup_over(self, contestant: str, of: str = PADDLET) -> float:
        return self.best(contestant).seconds / self.best(of).seconds

    @property
    def rival(self) -> str | None:
        """The fastest exact peer."""
        exact = [peer for peer in PEERS if peer in self.timings and not self.best(peer).wrong]
        return min(exact, key=self.speedup_over, default=None)

    @property
    def speedup(self) -> float | None:
        return None if self.rival is None else self.speedup_over(self.rival)


@dataclass(frozen=True)
class Preparation:
    program: str
    small_seconds: float
    large_seconds: float


@dataclass
class Results:
    machine: dict[str, str]
    versions: dict[str, str]
    peers: list[str]
    cells: list[Cell] = field(default_factory=list)
    extra_bytes: int | None = None
    preparations: list[Preparation] = field(default_factory=list)

    @property
    def sizes(self) -> list[str]:
        return list(dict.fromkeys(cell.size for cell in self.cells))

    def at(self, size: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.size == size]

    def mean_speedup(self, size: str) -> tuple[float, int] | None:
        """The geometric mean over the main rows that have an exact peer, and how many do."""
        speedups = [cell.speedup for cell in self.at(size) if cell.is_main and cell.speedup]
        return (statistics.geometric_mean(speedups), len(speedups)) if speedups else None

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(dataclasses.asdict(self), indent=1) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Results":
        fields = json.loads(path.read_text())
        for cell in fields["cells"]:
            for timings in cell["timings"].values():
                timings[:] = [Timing(**timing) for timing in timings]
        fields["cells"] = [Cell(**cell) for cell in fields["cells"]]
        fields["preparations"] = [Preparation(**each) for each in fields["preparations"]]
        return cls(**fields)
