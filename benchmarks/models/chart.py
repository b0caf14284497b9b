"""The chart: each runtime's time, start and memory, as multiples of Paddlet's."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..elementwise.chart import FAINT, INK, STYLE
from ..elementwise.report import TIMES
from .results import Cell, Results
from .runtimes import OPENVINO, ORT, PADDLE, PADDLET

_MARKS = {PADDLE: ("#d1603d", "o"), ORT: ("#2f6fd0", "s"), OPENVINO: ("#2a9d6f", "D")}
_PANELS = {
    "seconds": "Latency",
    "start_seconds": "Time to the first result",
    "peak_bytes": "Peak memory",
}


def _draw_panel(axes: Axes, cells: list[Cell], figure: str) -> None:
    for peer, (colour, marker) in _MARKS.items():
        points = [
            (theirs / cell.least(PADDLET, figure), -index)
            for index, cell in enumerate(cells)
            if (theirs := cell.least(peer, figure))
        ]
        if points:
            axes.scatter(
                *zip(*points, strict=True), 24, colour, marker=marker, label=peer, zorder=2
            )
    axes.axvline(1, color=INK, linewidth=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}{TIMES}")
    axes.set_yticks([-index for index in range(len(cells))], [cell.row for cell in cells])
    axes.set_title(_PANELS[figure], loc="left", size=10, weight="bold")
    axes.grid(color="#e6e8eb")
    axes.tick_params(which="both", length=0, labelcolor=INK)
    axes.spines[:].set_visible(False)


def draw(results: Results, path: Path) -> None:
    threads = results.thread_counts[-1]
    cells = results.at(threads)
    with matplotlib.rc_context(STYLE):
        figure = Figure((8.4, 1.4 + 0.24 * len(cells)), layout="constrained")
        panels = figure.subplots(1, len(_PANELS), sharey=True)
        for axes, name in zip(panels, _PANELS, strict=True):
            _draw_panel(axes, cells, name)
        figure.suptitle("What each peer needs, as a multiple of Paddlet's", size=12, weight="bold")
        figure.legend(
            *panels[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=len(_MARKS),
            frameon=False,
            title=f"{results.machine['CPU']}, {threads} threads, float32. Log scale.",
        ).get_title().set(size=7.5, color=FAINT)
        figure.savefig(path, metadata={"Date": None})
