"""Trains one network in one form, in a process of its own, and prints what it measured as JSON."""

import importlib
import json
import statistics
import sys
import time

import numpy as np

from ..memory import status_bytes
from .frameworks import FORMS, PADDLET

WARM_UP_STEPS = 5


def main() -> None:
    job = json.loads(sys.argv[1])
    random = np.random.default_rng(0)
    shape = job["batch"], 1, 28, 28
    batches = [
        (random.random(shape, np.float32), random.integers(10, size=shape[0])) for _ in range(4)
    ]
    # PyTorch's optimisers import its compiler, which is no part of a step's memory.
    importlib.import_module("paddlet" if job["form"] == PADDLET else "torch._dynamo")
    imported = status_bytes("VmRSS")
    step = FORMS[job["form"]](job["network"], job["threads"], job["dropout"])
    losses = [step(*batches[i % len(batches)]) for i in range(WARM_UP_STEPS)]
    seconds = []
    for i in range(job["steps"]):
        start = time.perf_counter()
        step(*batches[i % len(batches)])
        seconds.append(time.perf_counter() - start)
    peak = status_bytes("VmHWM")
    typical = statistics.median(seconds)
    print(
        json.dumps({"losses": losses, "seconds": typical, "peak": peak, "growth": peak - imported})
    )


if __name__ == "__main__":
    main()
