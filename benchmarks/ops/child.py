"""What runs in the process that is timed."""

import sys

from ..elementwise import machine, report, timing
from ..elementwise.contestants import PADDLET
from ..elementwise.results import Results
from .rows import Row


def measure(rows: list[Row], threads: int, seconds: float) -> Results:
    from .case import CONTESTANTS, Case  # The parent has no use for PyTorch, which starts slowly.

    peers = [name for name in CONTESTANTS if name != PADDLET]
    results = Results(machine.hardware(), machine.versions(), peers)
    load = machine.LoadMeter()
    for row in rows:
        cell = timing.measure(Case(row, threads), CONTESTANTS, seconds)
        if wrong := cell.best(PADDLET).wrong:
            sys.exit(f"{PADDLET} has {wrong} elements wrong in {row.name}")
        results.cells.append(cell)
        time = report.microseconds(cell.best(PADDLET).seconds)
        against = f"{cell.speedup:6.2f}{report.TIMES} {cell.rival}" if cell.rival else ""
        print(f"{threads} {row.name:<50}{time:>8} µs {against}", file=sys.stderr)
    results.machine["load from other processes"] = f"{load.share():.0%}"
    return results
