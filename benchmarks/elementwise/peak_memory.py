"""The memory that a long chain needs beyond its inputs and output."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import paddlet as pl

from ..memory import status_bytes
from . import data
from .case import count_wrong
from .rows import SIZES

OPS = 50


def _chain(a: Any, b: Any, ops: int) -> Any:
    x = a
    for _ in range(ops // 5):
        x = (x * a - b) / (abs(x) + 1)
    return x


def _measure() -> int:
    # A short run starts the threads and pages the code in, which are costs of the process.
    few = np.ones(SIZES["64K"], np.float32)
    pl.jit(_chain)(few, few, 5, out=few)

    count = SIZES["16M"]
    a, b = data.random(count, "float32"), data.random(count, "float32", is_divisor=True)
    out = np.ones_like(a)
    Path("/proc/self/clear_refs").write_text("5")  # Lowers the peak to what is resident now.
    before = status_bytes("VmHWM")
    pl.jit(_chain)(a, b, OPS, out=out)
    extra = status_bytes("VmHWM") - before
    if wrong := count_wrong(out, _chain(a, b, OPS)):
        raise SystemExit(f"Paddlet has {wrong} elements of the {OPS}-op chain wrong")
    return extra


def extra_bytes() -> int:
    """From tracing to the end of the run, in a new process, whose pools have nothing to reuse."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure).result()
