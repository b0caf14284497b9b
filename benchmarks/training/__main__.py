"""Times a step of training in Paddlet and in PyTorch, and on two ranks against one."""

import argparse
import importlib.metadata
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..elementwise import machine
from .frameworks import FORMS, NETWORKS, PADDLET, PYTORCH

_BATCH = 128
_STEPS = {"mlp": 600, "conv": 30}  # In a round.
_FIGURES = ("seconds", "peak", "growth")

Job = dict[str, Any]


def _job(network: str, form: str = PADDLET, **changes: float) -> Job:
    usual = {"threads": 1, "ranks": 1, "batch": _BATCH, "dropout": 0.25, "steps": _STEPS[network]}
    return {"network": network, "form": form} | usual | changes


def _run(job: Job) -> dict[str, Any]:
    command = [sys.executable, "-m", f"{__package__}.worker", json.dumps(job)]
    if job["ranks"] > 1:
        launch = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
        command = [*launch, "-n", str(job["ranks"]), *command]
    environment = os.environ | {"OMP_NUM_THREADS": str(job["threads"]), "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.check_output(command, env=environment, text=True)
    return json.JSONDecoder().raw_decode(printed)[0]


def _in_turns(jobs: list[Job], rounds: int) -> list[dict[str, float]]:
    """The medians. A slow spell of the machine falls on all the jobs."""
    runs = zip(*([_run(job) for job in jobs] for _ in range(rounds)), strict=True)
    return [{key: statistics.median(run[key] for run in own) for key in _FIGURES} for own in runs]


def _require_same_losses(network: str) -> None:
    """Without dropout, since each has its own random numbers."""
    ours, theirs = (
        _run(_job(network, form, dropout=0.0, steps=1))["losses"] for form in (PADDLET, PYTORCH)
    )
    if not np.allclose(ours, theirs, rtol=1e-3):
        sys.exit(f"the losses of {network} are {ours}, and {PYTORCH}'s {theirs}")


def _against_pytorch(arguments: argparse.Namespace) -> Iterator[str]:
    yield "| Network | Threads | Form | Step, ms | Against Paddlet | Peak, MB | After imports, MB |"
    yield "|---|--:|---|--:|--:|--:|--:|"
    for network in arguments.networks:
        _require_same_losses(network)
        forms = [PADDLET, *arguments.peers]
        forms = [form for form in forms if network == "conv" or "channels" not in form]
        for threads in arguments.threads:
            jobs = [_job(network, form, threads=threads) for form in forms]
            results = _in_turns(jobs, arguments.rounds)
            for form, result in zip(forms, results, strict=True):
                seconds, peak, growth = result.values()
                yield (
                    f"| {network} | {threads} | {form} | {seconds * 1e3:.2f} "
                    f"| {seconds / results[0]['seconds']:.2f}x | {peak / 1e6:.0f} "
                    f"| {growth / 1e6:.0f} |"
                )


def _two_ranks(arguments: argparse.Namespace) -> Iterator[str]:
    yield f"| Network | 1 rank, ms | 2 ranks that share {_BATCH} | 2 ranks with {_BATCH} each |"
    yield "|---|--:|--:|--:|"
    for network in arguments.networks:
        jobs = [_job(network), _job(network, ranks=2, batch=_BATCH // 2), _job(network, ranks=2)]
        one, shared, each = (result["seconds"] for result in _in_turns(jobs, arguments.rounds))
        yield f"| {network} | {one * 1e3:.2f} | {one / shared:.2f}x | {2 * one / each:.2f}x |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark training", description=__doc__)
    peers = [form for form in FORMS if form != PADDLET]
    add = parser.add_argument
    add("--networks", nargs="+", choices=NETWORKS, default=NETWORKS)
    add("--threads", nargs="+", type=int, default=[1, 2])
    add("--peers", nargs="*", choices=peers, default=peers)
    add("--rounds", type=int, default=5, help="processes for each form (default: 5)")
    arguments = parser.parse_args()
    versions = {name: importlib.metadata.version(name) for name in ("paddlet", "torch")}
    print("; ".join(f"{key}: {value}" for key, value in (machine.hardware() | versions).items()))
    for table in _against_pytorch, _two_ranks:
        print()
        for line in table(arguments):
            print(line, flush=True)


if __name__ == "__main__":
    main()
