"""The chart: Paddlet's speed-up on each row, with a panel for each size."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .report import TIMES
from .results import Cell, Results

_FASTER, _SLOWER, INK, FAINT = "#2f6fd0", "#d1603d", "#1f2328", "#656d76"
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.color": INK,
    "svg.hashsalt": "paddlet",  # The same results give the same file.
}


def _height(index: int, cell: Cell) -> float:
    return -index - (0 if cell.is_main else 0.6)


def _draw_panel(axes: Axes, results: Results, size: str) -> None:
    cells = results.at(size)
    for index, cell in enumerate(cells):
        if cell.speedup is None:
            continue
        y = _height(index, cell)
        colour = _FASTER if cell.speedup >= 1 else _SLOWER
        axes.barh(y, cell.speedup - 1, 0.68, 1, color=colour, alpha=1 if cell.is_main else 0.45)
        digits = 2 if cell.speedup < 2 else 1
        number = axes.annotate(
            f"{cell.speedup:.{digits}f}{TIMES}",
            (max(cell.speedup, 1), y),
            (4, 0),
            textcoords="offset points",
            va="center",
        )
        axes.annotate(
            f" {cell.rival}", (1, 0.5), xycoords=number, va="center", color=FAINT, size=7.5
        )
    mean = results.mean_speedup(size)
    summary = f": geometric mean {mean[0]:.1f}{TIMES}" if mean else ""
    axes.set_title(f"{size} elements{summary}", loc="left", size=10, weight="bold")
    axes.axvline(1, color=INK, linewidth=0.8)
    axes.set_yticks([_height(*each) for each in enumerate(cells)], [cell.row for cell in cells])
    axes.set_ylim(_height(len(cells), cells[-1]), 1)
    axes.tick_params(which="both", length=0, labelbottom=False, labelcolor=INK)
    axes.spines[:].set_visible(False)


def draw(results: Results, path: Path) -> None:
    # At 1K, a call's overhead is most of its time.
    sizes = [size for size in results.sizes if size != "1K"] or results.sizes
    speedups = [cell.speedup or 1 for size in sizes for cell in results.at(size)]
    with matplotlib.rc_context(STYLE):
        figure = Figure((8.4, 1.1 + 0.19 * len(results.at(sizes[0]))), layout="constrained")
        panels = figure.subplots(1, len(sizes), sharex=True, sharey=True, squeeze=False)[0]
        low, high = min(1, *speedups) * 0.95, max(2, *speedups)
        panels[0].set(xscale="log", xlim=(low, high * (high / low) ** 0.45))  # Room for labels.
        for axes, size in zip(panels, sizes, strict=True):
            _draw_panel(axes, results, size)
        figure.suptitle("Paddlet's speed over the fastest exact peer", size=12, weight="bold")
        figure.supxlabel(
            f"Peers: {', '.join(results.peers)}. "
            f"{results.machine['CPU']}, {results.machine['cores']} cores. "
            "Log scale. Pale rows are not in the mean.",
            size=7.5,
            color=FAINT,
        )
        figure.savefig(path, metadata={"Date": None})
