"""What a call from Python costs beside NumPy's and PyTorch's, and what importing Paddlet costs.

scripts/python-env test && scripts/python-install
build/venv/bin/python benchmarks/python_overhead.py
"""

import argparse
import statistics
import subprocess
import sys
import timeit
from typing import Any

import numpy as np
import torch

import paddlet as pl

# Statements on 8 float32 elements. x, y and z are the library's own arrays; a and b are NumPy's.
STATEMENTS = [
    "x + y",
    "x // y",
    "xp.floor_divide(x, y)",
    "xp.floor_divide(x, y, out=z)",
    "x // 7",
    "xp.floor_divide(a, b)",
]
CALLS = 2000

IMPORT = """
import time, numpy
start = time.perf_counter()
import paddlet
print(time.perf_counter() - start)
"""


def names_for(library: Any) -> dict[str, Any]:
    a, b = np.arange(11, 19, dtype=np.float32), np.arange(1, 9, dtype=np.float32)
    x, y, z = (library.asarray(array.copy()) for array in (a, b, a))
    return {"xp": library, "x": x, "y": y, "z": z, "a": a, "b": b}


def nanoseconds(statement: str, rounds: int) -> list[float]:
    """The median call of Paddlet, NumPy and PyTorch. They take turns, so that noise hits all."""
    # PyTorch's functions refuse NumPy's arrays.
    wrapped = statement.replace("(a, b)", "(xp.from_numpy(a), xp.from_numpy(b))")
    timers = [
        timeit.Timer(wrapped if library is torch else statement, globals=names_for(library))
        for library in (pl, np, torch)
    ]
    seconds = [[timer.timeit(CALLS) for timer in timers] for _ in range(rounds)]
    return [statistics.median(column) / CALLS * 1e9 for column in zip(*seconds, strict=True)]


def import_milliseconds(rounds: int) -> float:
    command = [sys.executable, "-c", IMPORT]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(rounds)) * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=31, help="how many to take the median of")
    rounds = parser.parse_args().rounds

    print(f"Paddlet {pl.__version__}, NumPy {np.__version__}, PyTorch {torch.__version__}\n")
    print("| Call, in ns | Paddlet | NumPy | PyTorch | Paddlet / NumPy |")
    print("|---|--:|--:|--:|--:|")
    for statement in STATEMENTS:
        ours, numpys, torchs = nanoseconds(statement, rounds)
        print(f"| `{statement}` | {ours:.0f} | {numpys:.0f} | {torchs:.0f} | {ours / numpys:.2f} |")
    print(f"\n`import paddlet` adds {import_milliseconds(rounds):.1f} ms to importing NumPy.")


if __name__ == "__main__":
    main()
