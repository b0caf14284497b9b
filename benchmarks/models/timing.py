"""Starts a worker for each form of each runtime, checks their results, and times them in turn."""

import contextlib
import json
import math
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..memory import status_bytes
from .results import Cell, Measurement
from .rows import Row, Shape
from .runtimes import FORMS, PADDLE, PADDLET

_SAMPLE_SECONDS = 0.1
_STREAM_IMAGES = 6  # In a round.


class _Worker:
    """It is stopped between its turns, since idle threads spin on the cores that others need."""

    def __init__(self, job: dict[str, Any], scratch: Path) -> None:
        self.job = job | {"result": f"{tempfile.mkdtemp(dir=scratch)}/result.npy"}
        self._log = scratch / "log"
        threads = str(job["threads"])
        # With CI set, OpenVINO sends no telemetry.
        environment = os.environ | {
            "OMP_NUM_THREADS": threads,
            "OPENBLAS_NUM_THREADS": "1",
            "CI": "true",
        }
        command = [sys.executable, "-m", f"{__package__}.worker", json.dumps(self.job)]
        start = time.monotonic()
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=environment,
            )
        self.starts = [self._answer() - start]
        self.run([])
        self.error = 0.0
        self.samples: list[float] = []

    def run(self, shapes: list[Shape | None]) -> list[float]:
        self._process.send_signal(signal.SIGCONT)
        print(json.dumps(shapes), file=self._process.stdin, flush=True)
        seconds = self._answer()
        self._process.send_signal(signal.SIGSTOP)
        return seconds

    def compare(self, oracle: "_Worker", row: Row) -> None:
        """Their latest results."""
        ours, expected = (np.load(worker.job["result"]) for worker in (self, oracle))
        if row.gives_boxes:  # Near ties may change their order, so only the scores are compared.
            ours, expected = (np.sort(boxes[:, 1]) for boxes in (ours, expected))
        gap = np.abs(ours - expected).max() if ours.shape == expected.shape else np.inf
        error = gap / max(np.abs(expected).max(), 1)
        self.error = float(np.maximum(self.error, error))

    def bytes(self, figure: str) -> int:
        return status_bytes(figure, self._process.pid)

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _answer(self) -> Any:
        if line := self._process.stdout.readline():
            return json.loads(line)
        self.close()
        lines = self._log.read_text(errors="replace").strip().splitlines() or ["it crashed"]
        raise ChildProcessError(next((line for line in lines[::-1] if "Error" in line), lines[-1]))


def _start_again(workers: list[_Worker], scratch: Path, count: int) -> None:
    """In turns as well, so that a slow spell of the machine falls on them all."""
    for _ in range(count):
        for worker in workers:
            with contextlib.closing(_Worker(worker.job, scratch)) as twin:
                worker.starts += twin.starts


def _take_turns(row: Row, workers: list[_Worker], oracle: _Worker, rounds: int) -> None:
    order, shapes = random.Random(0), row.shapes()
    for index in range(rounds):
        if row.is_stream:
            shapes = row.shapes()[1 + index * _STREAM_IMAGES :][:_STREAM_IMAGES]
            oracle.run(shapes[-1:])
        for worker in order.sample(workers, len(workers)):
            once = math.inf if row.is_stream else min(worker.run(shapes * 2))
            repeats = max(math.ceil(_SAMPLE_SECONDS / once), 1)
            worker.samples += worker.run(shapes * repeats)
            worker.compare(oracle, row)


def _measurement(row: Row, worker: _Worker) -> Measurement:
    if worker.job["runtime"] == PADDLET and not worker.error <= row.tolerance:
        sys.exit(f"Paddlet's result in {row.name} is {worker.error:.1e} from {PADDLE}'s")
    typical = statistics.mean if row.is_stream else statistics.median
    return Measurement(
        worker.job["form"],
        typical(worker.samples),
        statistics.median(worker.starts),
        worker.bytes("VmHWM"),
        worker.error,
    )


def measure(
    row: Row, program: Path, threads: int, runtimes: Iterable[str], rounds: int, starts: int
) -> Cell:
    cell = Cell(row.name, threads, row.in_float32)
    job = {
        "program": str(program),
        "threads": threads,
        "is_stream": row.is_stream,
        "first_shape": row.shapes()[0],
    }
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        oracle = _Worker(job | {"runtime": PADDLE, "form": "no oneDNN"}, scratch)
        stack.callback(oracle.close)
        workers = []
        for runtime in runtimes:
            for form in FORMS[runtime]:
                try:
                    workers.append(_Worker(job | {"runtime": runtime, "form": form}, scratch))
                    stack.callback(workers[-1].close)
                except ChildProcessError as error:
                    if runtime == PADDLET:
                        raise
                    cell.failures[f"{runtime} with {form}" if form else runtime] = str(error)
        _start_again(workers, scratch, starts - 1)
        _take_turns(row, workers, oracle, rounds)
        for worker in workers:
            forms = cell.measurements.setdefault(worker.job["runtime"], [])
            forms.append(_measurement(row, worker))
    return cell


def endure(program: Path, threads: int) -> dict[str, int]:
    """Paddlet's resident bytes after each count of runs, on random sides from 32 to 640."""
    sides = np.random.default_rng(0).integers(1, 21, (10_000, 2)) * 32
    shapes = [(1, 3, *pair) for pair in sides.tolist()]
    job = {"runtime": PADDLET, "form": "", "program": str(program), "threads": threads}
    job |= {"is_stream": True, "first_shape": shapes[0]}
    resident, done = {}, 0
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.closing(_Worker(job, Path(scratch))) as worker,
    ):
        for count in (100, 1000, 5000, 10_000):
            worker.run(shapes[done:count])
            resident[f"{count:,}"], done = worker.bytes("VmRSS"), count
    return resident
