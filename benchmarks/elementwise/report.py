"""The results as Markdown."""

import math
from collections.abc import Iterable, Iterator, Sequence

from . import peak_memory, preparation
from .contestants import ON_NUMPY_ARRAYS, PADDLET
from .results import HAND_LOOP, PLAIN_LOOP, Cell, Results, on_one_thread
from .rows import CHAIN, DIVMOD_CHAIN, ROWS

TIMES = "\N{MULTIPLICATION SIGN}"


def microseconds(seconds: float) -> str:
    value = seconds * 1e6
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Padded, so that it also reads well in a terminal."""
    lines = [header, *rows]
    first, *widths = (max(4, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    padded = ([name.ljust(first), *map(str.rjust, rest, widths)] for name, *rest in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in padded)


def _time(cell: Cell, contestant: str) -> str:
    if contestant not in cell.timings:
        return "n/a"
    best = cell.best(contestant)
    text = microseconds(best.seconds)
    return f"({text})" if best.wrong else f"**{text}**" if contestant == cell.rival else text


def _legend() -> str:
    tolerances = "".join(
        f"; {row.name} must be within {row.tolerance:g} of its float64 result"
        for row in ROWS
        if row.tolerance is not None
    )
    return (
        "Times are medians, in microseconds. The fastest exact peer is in **bold**, and the "
        "speed-up is over it. A time in (brackets) is of an inexact result, and n/a is a row that "
        f"the peer cannot do. Exact means NumPy's bits on the timed data{tolerances}. Rows in "
        f"*italics* are not in the mean. The clip chain is `{CHAIN}`, and the divmod chain is "
        f"`{DIVMOD_CHAIN}`."
    )


def _name(cell: Cell) -> str:
    return cell.row if cell.is_main else f"*{cell.row}*"


def _size(results: Results, size: str) -> Iterator[str]:
    yield f"## {size} elements"
    yield from comparison(results, size)


def comparison(results: Results, size: str) -> Iterator[str]:
    """The table of times, with its mean and its worst row."""
    cells = results.at(size)
    contestants = [PADDLET, *results.peers]
    yield _table(
        ["Row", *contestants, "Speed-up"],
        (
            [
                _name(cell),
                *(_time(cell, contestant) for contestant in contestants),
                f"{cell.speedup:.2f}{TIMES}" if cell.speedup else "n/a",
            ]
            for cell in cells
        ),
    )
    if mean := results.mean_speedup(size):
        speedup, count = mean
        yield f"Geometric mean over {count} main rows: **{speedup:.2f}{TIMES}**."
    if ranked := sorted((cell.speedup, cell.row, cell.rival) for cell in cells if cell.speedup):
        speedup, row, rival = ranked[0]
        yield f"Worst row: {row}, at {speedup:.2f}{TIMES} the speed of {rival}."


def _numpy_arrays(results: Results) -> Iterator[str]:
    if rows := [
        [
            _name(cell),
            _time(cell, ON_NUMPY_ARRAYS),
            microseconds(cell.best("NumPy").seconds),
            f"{cell.speedup_over('NumPy', of=ON_NUMPY_ARRAYS):.2f}{TIMES}",
        ]
        for cell in results.cells
        if {ON_NUMPY_ARRAYS, "NumPy"} <= cell.timings.keys()
    ]:
        yield "## At 1K, with NumPy's arrays as operands and as `out`"
        yield _table(["Row", PADDLET, "NumPy", "Speed-up"], rows)


def _bandwidth(results: Results) -> Iterator[str]:
    if rows := [
        [
            cell.row,
            _time(cell, PADDLET),
            _time(cell, PLAIN_LOOP),
            f"{cell.speedup_over(PLAIN_LOOP):.0%}",
        ]
        for cell in results.cells
        if PLAIN_LOOP in cell.timings
    ]:
        yield "## At 16M, against a plain threaded loop over the same bytes"
        yield _table(["Row", PADDLET, "Plain loop", "Share of its bandwidth"], rows)


def _hand_loop(results: Results) -> Iterator[str]:
    pairs = (on_one_thread(PADDLET), on_one_thread(HAND_LOOP)), (PADDLET, HAND_LOOP)
    if rows := [
        [
            str(cell.best(loop).threads),
            _time(cell, paddlet),
            _time(cell, loop),
            f"{cell.best(paddlet).seconds / cell.best(loop).seconds:.2f}{TIMES}",
        ]
        for cell in results.cells
        for paddlet, loop in pairs
        if loop in cell.timings
    ]:
        yield "## At 64K, the clip chain against one loop compiled by hand"
        yield _table(["Threads", PADDLET, "Hand loop", "Ratio of times"], rows)


def _long_programs(results: Results) -> Iterator[str]:
    if results.extra_bytes is not None:
        yield "## Peak memory"
        yield (
            f"A chain of {peak_memory.OPS} ops over 16M elements needs "
            f"{results.extra_bytes / 1e6:,.2f} MB beyond its inputs and output."
        )
    if results.preparations:
        yield "## Time to prepare a program"
        yield _table(
            ["Program", f"{preparation.SMALL:,} ops", f"{preparation.LARGE:,} ops", "Ratio"],
            (
                [
                    each.program,
                    microseconds(each.small_seconds),
                    microseconds(each.large_seconds),
                    f"{each.large_seconds / each.small_seconds:.1f}{TIMES}",
                ]
                for each in results.preparations
            ),
        )


def facts(results: Results) -> Iterator[str]:
    for each in (results.machine, results.versions):
        yield "; ".join(f"{name}: {value}" for name, value in each.items()) + "."


def markdown(results: Results) -> str:
    paragraphs = [
        "# Elementwise benchmark",
        *facts(results),
        _legend(),
        *(paragraph for size in results.sizes for paragraph in _size(results, size)),
        *_numpy_arrays(results),
        *_bandwidth(results),
        *_hand_loop(results),
        *_long_programs(results),
    ]
    return "\n\n".join(paragraphs) + "\n"
