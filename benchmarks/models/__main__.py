"""Times whole models in Paddlet and its peers, and checks their results."""

import argparse
import importlib.metadata
import os
import re
import sys
from pathlib import Path

from ..elementwise import machine
from . import files, report, timing, work
from .results import Results
from .rows import ROWS, feed_for
from .runtimes import OPENVINO, ORT, PACKAGES, PADDLET, PEERS


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark models", description=__doc__)
    add = parser.add_argument
    add(
        "--models",
        type=Path,
        default=os.environ.get("PADDLET_MODELS"),
        help="default: PADDLET_MODELS",
    )
    add("--corpus", type=Path, help="default: the folder `corpus` beside the models")
    add("--rows", type=re.compile, default="", metavar="REGEX", help="to search rows' names for")
    add("--threads", nargs="+", type=int, default=[1, 2])
    add("--peers", nargs="*", choices=PEERS, default=PEERS)
    add("--rounds", type=int, default=10, help="turns for each runtime (default: 10)")
    add("--starts", type=int, default=5, help="for the first result (default: 5)")
    add("--isa", choices=["avx2"], help="hold all to it, without ONNX Runtime, which cannot be")
    add("--quick", action="store_true", help="for tuning: 3 rounds, 1 start, no Paddle Inference")
    add("--out", type=Path, default="build/benchmark", help="default: %(default)s")
    add("--redraw", action="store_true", help="measure nothing, and use the JSON that --out has")
    arguments = parser.parse_args()
    if not arguments.redraw and not (arguments.models and arguments.models.is_dir()):
        parser.error("--models must name the folder of real models that docs/models.md describes")
    if arguments.models and not arguments.corpus:
        arguments.corpus = arguments.models.resolve().parent / "corpus"
    if arguments.quick:
        arguments.rounds, arguments.starts = 3, 1
        arguments.peers = [peer for peer in arguments.peers if peer in (ORT, OPENVINO)]
    if arguments.isa:
        os.environ.update(PADDLET_ISA="avx2", ONEDNN_MAX_CPU_ISA="AVX2", DNNL_MAX_CPU_ISA="AVX2")
        arguments.peers = [peer for peer in arguments.peers if peer != ORT]
    arguments.rows = [row for row in ROWS if arguments.rows.search(row.name)]
    if not arguments.rows:
        parser.error("no row matches; they are:\n  " + "\n  ".join(row.name for row in ROWS))
    return arguments


def _installed_bytes(package: str) -> int:
    """Without the packages that it depends on."""
    return sum(file.size or 0 for file in importlib.metadata.files(package) or [])


def _run(arguments: argparse.Namespace) -> Results:
    runtimes = [PADDLET, *(peer for peer in PEERS if peer in arguments.peers)]
    results = Results(
        machine.hardware(),
        {runtime: importlib.metadata.version(PACKAGES[runtime]) for runtime in runtimes},
        {runtime: _installed_bytes(PACKAGES[runtime]) for runtime in runtimes},
        work.peak_rate(arguments.isa),
    )
    for row in arguments.rows:
        program = files.prepare(row, arguments.models, arguments.corpus, arguments.out / "models")
        is_counted = not (row.is_stream or arguments.quick)
        multiply_adds = is_counted and work.multiply_adds(program, feed_for(program, row.shape))
        for threads in arguments.threads:
            starts = arguments.starts if threads == max(arguments.threads) else 1
            cell = timing.measure(row, program, threads, runtimes, arguments.rounds, starts)
            cell.multiply_adds = multiply_adds
            results.cells.append(cell)
            times = (f"{name} {cell.least(name) * 1e3:.2f} ms" for name in cell.measurements)
            print(f"{row.name:<24}{threads:>2}", *times, sep="  ", file=sys.stderr)
        if row.is_stream and not arguments.quick:
            results.resident_bytes = timing.endure(program, max(arguments.threads))
        results.save(arguments.out / "models.json")  # A long run may be cut short.
    return results


def main() -> None:
    arguments = _parse_arguments()
    stem = arguments.out / "models"
    results = Results.load(stem.with_suffix(".json")) if arguments.redraw else _run(arguments)
    text = report.markdown(results)
    print(text)
    stem.with_suffix(".md").write_text(text, encoding="utf-8")
    if len(results.versions) > 1:
        from . import chart  # Only this needs matplotlib.

        chart.draw(results, stem.with_suffix(".svg"))
    print(f"Wrote {stem}.*", file=sys.stderr)


if __name__ == "__main__":
    main()
