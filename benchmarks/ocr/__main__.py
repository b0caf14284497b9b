"""Measures real OCR applications on Paddlet and on PaddlePaddle, or memory over many inputs."""

import argparse
import itertools
import sys

from ..elementwise import machine
from . import applications, stream

_PAGES = 4  # That each process reads.


def _compare(application: str, threads: int, rounds: int) -> None:
    """The runtimes take turns, so that a slow spell of the machine falls on both."""
    readings = {runtime: [] for runtime in applications.RUNTIMES}
    for _ in range(rounds):
        for runtime, own in readings.items():
            own.append(applications.read_page(application, runtime, threads, _PAGES))
    texts = {tuple(reading.text) for own in readings.values() for reading in own}
    if len(texts) > 1:
        sys.exit(f"{application} read different texts: {texts}")
    for runtime, own in readings.items():
        first = min(reading.seconds[0] for reading in own)
        later = min(min(reading.seconds[1:]) for reading in own)
        peak = max(reading.peak_bytes for reading in own) / 1e6
        cells = f"{application} | {threads} | {runtime} | {first:.2f} | {later:.2f} | {peak:.0f}"
        print(f"| {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark ocr", description=__doc__)
    kinds = parser.add_subparsers(dest="kind", required=True)
    page = kinds.add_parser("page", help="the time and peak memory of reading a page")
    page.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    page.add_argument("--rounds", type=int, default=3, help="processes for each row")
    inputs = kinds.add_parser("stream", help="the memory over inputs of varied size")
    inputs.add_argument("--threads", type=int, default=2)
    inputs.add_argument("--count", type=int, default=100_000)
    options = parser.parse_args()
    print(", ".join(f"{name}: {value}" for name, value in machine.hardware().items()), end="\n\n")
    if options.kind == "stream":
        stream.measure(options.count, options.threads)
        return
    print("| Application | Threads | Runtime | Start and first page, s | Later page, s | Peak MB |")
    print("|---|--:|---|--:|--:|--:|")
    for application, threads in itertools.product(applications.APPLICATIONS, options.threads):
        _compare(application, threads, options.rounds)


if __name__ == "__main__":
    main()
