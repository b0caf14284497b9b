"""Times Paddlet's elementwise ops against its peers, and checks every result."""

import argparse
import re
import sys
from pathlib import Path

import numpy as np

from . import avx2, machine, peak_memory, preparation, report, timing
from .case import Case
from .contestants import ON_NUMPY_ARRAYS, PADDLET, PEERS, load_peer, with_paddlet
from .form import Contestant
from .results import Cell, Results
from .rows import ROWS, SIZES
from .yardsticks import yardsticks_for

_EXTRAS = ("yardsticks", "memory", "preparation")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark",
        description=__doc__,
        epilog="A list that is left empty chooses none, so a bare --peers times Paddlet alone. "
        "Every contestant gets all of the process's cores; use taskset for fewer.",
    )
    add = parser.add_argument
    add("--rows", type=re.compile, default="", metavar="REGEX", help="to search rows' names for")
    add("--sizes", nargs="*", choices=SIZES, default=SIZES)
    add("--peers", nargs="*", choices=PEERS, default=PEERS)
    add("--extras", nargs="*", choices=_EXTRAS, help="default: with --rows, only yardsticks")
    add("--avx2", action="store_true", help="hold Paddlet and its peers to AVX2")
    add("--seconds", type=float, default=2, help="for each row at each size (default: 2)")
    add("--out", type=Path, default="build/benchmark", help="default: %(default)s")
    add("--redraw", action="store_true", help="measure nothing, and use the JSON that --out has")
    arguments = parser.parse_args()
    if arguments.extras is None:
        arguments.extras = ["yardsticks"] if arguments.rows.pattern else _EXTRAS
    arguments.rows = [row for row in ROWS if arguments.rows.search(row.name)]
    if not arguments.rows:
        parser.error("no row matches; they are:\n  " + "\n  ".join(row.name for row in ROWS))
    return arguments


def _require_right(cell: Cell) -> None:
    """Only a peer may be inexact."""
    for name, timings in cell.timings.items():
        if name not in PEERS and (wrong := max(each.wrong for each in timings)):
            sys.exit(f"{name} has {wrong} elements wrong in {cell.row} at {cell.size}")


def _run(arguments: argparse.Namespace) -> Results:
    peers = {name: load_peer(name) for name in PEERS if name in arguments.peers}
    contestants: dict[str, Contestant] = {
        PADDLET: with_paddlet.forms,
        ON_NUMPY_ARRAYS: with_paddlet.forms_on_numpy_arrays,
        **peers,
    }
    results = Results(machine.hardware(), machine.versions(), list(peers))
    if avx2.is_held():
        results.machine["the peers' instruction set"] = "avx2"
    load = machine.LoadMeter()
    for size in dict.fromkeys(arguments.sizes):
        for row in arguments.rows:
            case = Case(row, size)
            yardsticks = yardsticks_for(case) if "yardsticks" in arguments.extras else {}
            cell = timing.measure(case, contestants | yardsticks, arguments.seconds)
            _require_right(cell)
            results.cells.append(cell)
            time = report.microseconds(cell.best(PADDLET).seconds)
            against = f"{cell.speedup:6.2f}{report.TIMES} {cell.rival}" if cell.rival else ""
            print(f"{size:>3} {row.name:<24}{time:>8} µs {against}", file=sys.stderr)
    if "memory" in arguments.extras:
        results.extra_bytes = peak_memory.extra_bytes()
    if "preparation" in arguments.extras:
        results.preparations = preparation.preparations()
    results.machine["load from other processes"] = f"{load.share():.0%}"
    return results


def main() -> None:
    arguments = _parse_arguments()
    if arguments.avx2:
        avx2.hold()
    stem = arguments.out / "elementwise"
    if arguments.redraw:
        results = Results.load(stem.with_suffix(".json"))
    else:
        arguments.out.mkdir(parents=True, exist_ok=True)
        with np.errstate(over="ignore"):  # Some float16 quotients are infinite.
            results = _run(arguments)
        results.save(stem.with_suffix(".json"))
    text = report.markdown(results)
    print(text)
    stem.with_suffix(".md").write_text(text, encoding="utf-8")
    stem.with_suffix(".svg").unlink(missing_ok=True)
    if results.peers and results.cells:
        from . import chart  # Only this needs matplotlib.

        chart.draw(results, stem.with_suffix(".svg"))
    print(f"Wrote {stem}.*", file=sys.stderr)


if __name__ == "__main__":
    main()
