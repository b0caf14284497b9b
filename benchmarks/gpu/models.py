"""Checks real models on a GPU against their references, and times them there and on the CPU.

Usage: python -m benchmarks.gpu.models FOLDER
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np

import paddlet as pl

from ..models.rows import ROWS, Array, image

_TOLERANCE = 1e-4


def _require_close(what: str, actual: Array, expected: Array) -> None:
    error = np.abs(actual - expected).max()
    if not error <= _TOLERANCE:
        sys.exit(f"{what} is off by {error:.1e}")


def _milliseconds(model: pl.Model, x: Array) -> float:
    """From an array on the host to one there."""
    times = []
    for _ in range(25):
        start = time.perf_counter()
        model.run([x])
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def main(models: Path) -> None:
    rows = [row for row in ROWS if row.shape and (models / row.model).exists()]
    if not rows:
        sys.exit(f"{models} has none of the models")
    print(f"| ms, with copies | GPU | CPU, {pl.get_num_threads()} threads |\n| --- | --: | --: |")
    for row in rows:
        folder, x = models / row.model, image(row.shapes()[0])
        on_gpu, on_cpu = (pl.load(folder, device=device) for device in ("cuda", "cpu"))
        for model in (on_gpu, on_cpu):
            (answer,) = model.run([np.load(folder / "input.npy")])
            _require_close(row.model, answer, np.load(folder / "ref_0.npy"))
        times = [_milliseconds(model, x) for model in (on_gpu, on_cpu)]
        # By now a CUDA graph is being replayed.
        _require_close(row.name, on_gpu.run([x])[0], on_cpu.run([x])[0])
        print(f"| {row.name} | {times[0]:.2f} | {times[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
