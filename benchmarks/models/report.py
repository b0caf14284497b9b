"""The results as Markdown."""

from collections.abc import Callable

from ..elementwise.report import TIMES
from .results import Cell, Results
from .runtimes import OPENVINO, ORT, PADDLE, PADDLET

RIVALS = {"Over Paddle": [PADDLE], "Over the others": [ORT, OPENVINO]}


def _table(rows: list[list[str]]) -> list[str]:
    rule = ["---", *["--:"] * (len(rows[0]) - 1)]
    return ["| " + " | ".join(row) + " |" for row in (rows[0], rule, *rows[1:])] + [""]


def _figures(
    cell: Cell, runtimes: list[str], figure: str, show: Callable[[float], str]
) -> list[str]:
    values = [cell.least(runtime, figure) for runtime in runtimes]
    best = min(filter(None, values))
    return [
        "n/a" if not each else f"**{show(each)}**" if each == best else show(each)
        for each in values
    ]


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f}"


def _ratio(value: float | None) -> str:
    return f"{value:.2f}{TIMES}" if value else ""


def _latencies(results: Results, threads: int) -> list[str]:
    runtimes = list(results.versions)
    rows = [[f"{threads} thread{'s' * (threads > 1)}, ms", *runtimes, *RIVALS, "Of peak"]]
    for cell in (cell for cell in results.at(threads) if not cell.in_float32):
        share = (
            cell.multiply_adds / cell.measurements[PADDLET][0].seconds / results.peak_rate / threads
        )
        ratios = [
            _ratio(cell.speedup(rivals))
            if cell.is_fair_to(rivals)
            else f"({_ratio(cell.speedup(rivals))})"
            for rivals in RIVALS.values()
        ]
        times = _figures(cell, runtimes, "seconds", _milliseconds)
        rows.append([cell.row, *times, *ratios, f"{share:.0%}" if share else ""])
    means = [_ratio(results.mean_speedup(threads, rivals)) for rivals in RIVALS.values()]
    return _table([*rows, ["geometric mean", *[""] * len(runtimes), *means, ""]])


def _narrow_weights(results: Results) -> list[str]:
    """Beside the same networks in float32."""
    runtimes = list(results.versions)
    rows = [["Narrow weights, ms", "Threads", *runtimes, "Over the others", "Over float32"]]
    for cell in results.cells:
        for twin in (each for each in results.at(cell.threads) if each.row == cell.in_float32):
            times = _figures(cell, runtimes, "seconds", _milliseconds)
            ratios = cell.speedup([ORT, OPENVINO]), twin.least(PADDLET) / cell.least(PADDLET)
            rows.append([cell.row, str(cell.threads), *times, *map(_ratio, ratios)])
    return _table(rows) if rows[1:] else []


def _costs(results: Results, title: str, figure: str, scale: float) -> list[str]:
    runtimes = list(results.versions)
    rows = [
        [cell.row, *_figures(cell, runtimes, figure, lambda value: f"{value * scale:.0f}")]
        for cell in results.at(results.thread_counts[-1])
    ]
    return _table([[title, *runtimes], *rows])


def markdown(results: Results) -> str:
    facts = results.machine | results.versions
    lines = ["; ".join(f"{name}: {value}" for name, value in facts.items()), ""]
    lines += [
        f"One core's peak is {results.peak_rate / 1e9:.1f} billion multiply-adds a second.",
        "",
    ]
    for threads in results.thread_counts:
        lines += _latencies(results, threads)
    lines += _narrow_weights(results)
    lines += _costs(results, "First result, ms", "start_seconds", 1e3)
    lines += _costs(results, "Peak memory, MB", "peak_bytes", 1e-6)
    wide = [cell for cell in results.cells if not cell.in_float32]
    errors = [
        max(
            (each.error for cell in wide for each in cell.measurements.get(runtime, [])),
            default=0,
        )
        for runtime in results.versions
    ]
    lines += _table(
        [
            ["", *results.versions],
            [
                "Installed package, MB",
                *(f"{size / 1e6:.0f}" for size in results.installed_bytes.values()),
            ],
            [
                "Largest difference from Paddle's plain result",
                *(f"{error:.0e}" for error in errors),
            ],
        ]
    )
    if resident := results.resident_bytes:
        sizes = [f"{size / 1e6:.0f}" for size in resident.values()]
        lines += _table([["Runs at random sizes", *resident], ["Paddlet's memory, MB", *sizes]])
    failures = {
        (who, cell.row): why for cell in results.cells for who, why in cell.failures.items()
    }
    lines += [f"- {who} cannot run the {row}: {why:.200}" for (who, row), why in failures.items()]
    return "\n".join(lines).strip() + "\n"
