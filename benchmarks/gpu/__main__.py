"""Times Paddlet's elementwise ops on a GPU against its peers, and checks their results."""

import argparse
import functools
import math
import random
import re
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ..elementwise.rows import ROWS
from . import contestants
from .case import SIZES, Case
from .contestants import PADDLET, PEERS, Form
from .driver import Gpu

_SAMPLE_SECONDS = 0.015
_ROUNDS = 7
_COPY = "copy"
_COPIED_BYTES = 1 << 30
_FEWEST_FOR_BANDWIDTH = 1 << 24  # Fewer elements stay in the cache.


@dataclass
class _Entry:
    contestant: str
    form: Form
    is_exact: bool = True
    samples: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(self.samples)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    add = parser.add_argument
    add("--rows", type=re.compile, default="", metavar="REGEX", help="to search rows' names for")
    add("--sizes", nargs="+", choices=SIZES, default=["1K", "256M"])
    add("--peers", nargs="*", choices=PEERS, default=PEERS, help="default: those installed")
    return parser.parse_args()


def _enter(case: Case, name: str) -> Iterator[_Entry]:
    try:
        for form in contestants.forms(name, case):
            yield _Entry(name, form, case.count_wrong(form.run()) == 0)
    except Exception as error:
        if name == PADDLET:
            raise
        print(f"{name} failed on {case.row.name}: {error!r:.300}", file=sys.stderr)


def _measure(gpu: Gpu, entries: list[_Entry]) -> dict[str, _Entry]:
    """Times the forms in turn, and returns each contestant's fastest."""

    def time(entry: _Entry, calls: int) -> float:
        return gpu.seconds(functools.partial(entry.form.run, calls)) / calls

    def calls_for(entry: _Entry) -> int:
        time(entry, 2)  # Fills its pool of memory.
        return math.ceil(_SAMPLE_SECONDS / time(entry, 4))

    turns = [(entry, calls_for(entry)) for entry in entries]
    order = random.Random(0)
    for _ in range(_ROUNDS):
        for entry, calls in order.sample(turns, len(turns)):
            entry.samples.append(time(entry, calls))
    return {entry.contestant: entry for entry in sorted(entries, key=lambda e: -e.seconds)}


def _line(*cells: str) -> None:
    print("|", f"{cells[0]:<24}", *(f"| {cell:>9}" for cell in cells[1:]), "|", flush=True)


def _table(
    gpu: Gpu, size: str, cases: Iterator[Case], peers: list[str], copy: Callable[[], None]
) -> list[str]:
    """Prints a row for each case, and returns the lines of a summary."""
    names = [PADDLET, *peers]
    is_large = SIZES[size] >= _FEWEST_FOR_BANDWIDTH
    print()
    _line(f"{size}, µs", *names, "Speed-up", "Of copy" if is_large else "Over torch")
    _line("---", *["--:"] * (len(names) + 2))
    speedups: dict[str, float] = {}
    shares: dict[str, float] = {}
    for case in cases:
        entries = [entry for name in names for entry in _enter(case, name)]
        best = _measure(gpu, [*entries, _Entry(_COPY, Form(copy, []))] if is_large else entries)
        ours = best[PADDLET]
        if not ours.is_exact:
            sys.exit(f"Paddlet is wrong in {case.row.name} at {size}")
        row = case.row.name
        if rivals := [best[name].seconds for name in peers if name in best]:
            speedups[row] = min(rivals) / ours.seconds
        if is_large:
            copy_rate = 2 * _COPIED_BYTES / best[_COPY].seconds
            shares[row] = case.bytes_moved / ours.seconds / copy_rate
        elif "PyTorch" in best:
            shares[row] = best["PyTorch"].seconds / ours.seconds
        _line(
            row,
            *(_microseconds(best.get(name)) for name in names),
            f"{speedups[row]:.2f}" if row in speedups else "",
            format(shares[row], ".0%" if is_large else ".2f") if row in shares else "",
        )
    if is_large and shares:
        print(f"\nThe last copy moved {copy_rate / 1e9:.0f} GB/s, reads and writes together.")
    against = "share of a copy's bandwidth" if is_large else "speed-up over PyTorch"
    titles = {"speed-up over the fastest peer": speedups, against: shares}
    return [_summary(f"{size}, {title}", ratios) for title, ratios in titles.items() if ratios]


def _microseconds(entry: _Entry | None) -> str:
    return "" if entry is None else f"{entry.seconds * 1e6:.1f}{'' if entry.is_exact else '*'}"


def _summary(title: str, ratios: dict[str, float]) -> str:
    worst = min(ratios, key=ratios.__getitem__)
    mean = statistics.geometric_mean(ratios.values())
    return f"{title}: {mean:.2f} in the geometric mean, and at least {ratios[worst]:.2f} ({worst})"


def main() -> None:
    arguments = _parse_arguments()
    gpu = Gpu()
    versions = {name: contestants.version(name) for name in (PADDLET, *arguments.peers)}
    print(
        gpu.name,
        *(f"{name} {version or 'missing'}" for name, version in versions.items()),
        sep="; ",
    )
    print("A * marks a result that differs from NumPy's. It still counts as a peer's time.")
    block = np.random.default_rng(0).bytes(1 << 24)
    copy = gpu.copier(block, _COPIED_BYTES // len(block))
    summary = []
    for size in arguments.sizes:
        peers = [name for name in arguments.peers if versions[name]]
        if size == "1K" and "torch.compile" in peers:
            peers.remove("torch.compile")  # Its guards alone outlast an eager call.
        cases = (Case(row, size) for row in ROWS if arguments.rows.search(row.name))
        with np.errstate(over="ignore"):  # Some float16 quotients are infinite.
            summary += _table(gpu, size, cases, peers, copy)
    print("", *summary, sep="\n")


if __name__ == "__main__":
    main()
