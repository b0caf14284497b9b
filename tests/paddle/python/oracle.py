"""PaddlePaddle, in a process of its own, as the reference for models."""

import os
import pathlib
import subprocess
import sys

import numpy as np
import pytest

HERE = pathlib.Path(__file__).parent


def python_of(release):
    """PaddlePaddle 3 cannot write the format of 2.x for most ops, so 2.x has its own Python."""
    if release == "paddle3":
        return sys.executable
    python = os.environ.get("PADDLET_PADDLE2_PYTHON")
    if not python:
        pytest.skip("PADDLET_PADDLE2_PYTHON names no Python with PaddlePaddle 2.6")
    return python


def run_module(module, *arguments, release="paddle3"):
    command = [python_of(release), "-B", "-m", module, *map(str, arguments)]
    done = subprocess.run(command, cwd=HERE, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-4000:]


def arrays_in(path):
    with np.load(path) as archive:
        return [archive[f"arr_{i}"] for i in range(len(archive))]


def infer_all(jobs, scratch, release="paddle3", defaults=False):
    """For each program's file and feed: its outputs, or the text of PaddlePaddle's error."""
    arguments = []
    for i, (program, feed) in enumerate(jobs):
        np.savez(scratch / f"in{i}.npz", **feed)
        arguments += [program, scratch / f"in{i}.npz", scratch / f"out{i}.npz"]
    run_module("exported.infer", *["--defaults"] * defaults, *arguments, release=release)
    return [
        arrays_in(path) if path.exists() else path.with_suffix(".txt").read_text()
        for path in arguments[2::3]
    ]


def assert_outputs_match(actual, expected, tolerance=1e-5):
    """Floats may differ by `tolerance`, times the largest of an output where that is above 1."""
    for outputs in (actual, expected):
        assert not isinstance(outputs, str), outputs
    assert len(actual) == len(expected)
    faults = []
    for i, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
        if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
            faults.append(f"{i}: {ours.dtype}{ours.shape}, not {theirs.dtype}{theirs.shape}")
            continue
        scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=1) if ours.dtype.kind == "f" else 0
        is_close = np.isclose(ours, theirs, 0, tolerance * scale, True) if scale else ours == theirs
        if not is_close.all():
            faults.append(f"{i}: {ours[~is_close][:3]}, not {theirs[~is_close][:3]}")
    assert not faults, "these outputs differ:\n" + "\n".join(faults)


def assert_matches_saved_runs(model, folder, tolerance=1e-5):
    """For a folder that `exported` wrote. A model may leave out an input that it does not use."""
    for run in (0, 1):
        outputs = model.run(saved_feed(model, folder, run))
        assert_outputs_match(outputs, arrays_in(folder / f"outputs_{run}.npz"), tolerance)


def saved_feed(model, folder, run):
    arrays = arrays_in(folder / f"inputs_{run}.npz")
    return {name: arrays[int(name.removeprefix("x"))] for name in model.input_names}


def outside_model(name):
    folder = os.environ.get("PADDLET_MODELS")
    if not folder:
        pytest.skip("PADDLET_MODELS names no folder of real models")
    return pathlib.Path(folder, name)
