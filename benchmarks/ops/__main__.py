"""Times Paddlet's other ops against NumPy's and PyTorch's, and checks every result."""

import argparse
import multiprocessing
import os
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from ..elementwise import avx2, report
from ..elementwise.results import Results
from .child import measure
from .rows import ROWS

_THREAD_VARIABLES = (
    "PADDLET_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)
_ONLY_AVX2 = avx2.SETTINGS | {"OPENBLAS_CORETYPE": "Haswell"}


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark ops", description=__doc__)
    add = parser.add_argument
    add("--rows", type=re.compile, default="", metavar="REGEX", help="to search rows' names for")
    add("--threads", type=int, nargs="+", help="default: 1 2, or with --quick, 1")
    add("--isa", choices=["avx2"], help="hold every library to this instruction set")
    add("--quick", action="store_true", help="take the fewest samples")
    add("--out", type=Path, default="build/benchmark", help="default: %(default)s")
    arguments = parser.parse_args()
    arguments.threads = arguments.threads or ([1] if arguments.quick else [1, 2])
    arguments.rows = [row for row in ROWS if arguments.rows.search(row.name)]
    if not arguments.rows:
        parser.error("no row matches; they are:\n  " + "\n  ".join(row.name for row in ROWS))
    return arguments


def _run(arguments: argparse.Namespace, threads: int) -> Results:
    """In a new process, since the libraries read their settings when they are loaded."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))
    os.environ.update(_ONLY_AVX2 if arguments.isa else {})
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        seconds = 0 if arguments.quick else 0.4
        return child.submit(measure, arguments.rows, threads, seconds).result()


def _paragraphs(results: Results) -> Iterator[str]:
    yield "# Benchmark of the other ops"
    yield from report.facts(results)
    yield (
        "Times are medians, in microseconds, of calls that make a new result. The faster peer is "
        "in **bold**, and the speed-up is over it. A time in (brackets) is of a result that is far "
        "from the float64 one, and does not count. `.T` marks a transposed view of that shape."
    )
    for threads in results.sizes:
        yield f"## {threads}"
        yield from report.comparison(results, threads)


def main() -> None:
    arguments = _parse_arguments()
    results, *others = (_run(arguments, threads) for threads in arguments.threads)
    results.cells += [cell for other in others for cell in other.cells]
    arguments.out.mkdir(parents=True, exist_ok=True)
    stem = arguments.out / ("ops-avx2" if arguments.isa else "ops")
    results.save(stem.with_suffix(".json"))
    text = "\n\n".join(_paragraphs(results)) + "\n"
    print(text)
    stem.with_suffix(".md").write_text(text, encoding="utf-8")
    print(f"Wrote {stem}.*", file=sys.stderr)


if __name__ == "__main__":
    main()
