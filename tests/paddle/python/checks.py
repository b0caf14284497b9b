"""Assertions that the tests share."""

import pathlib
import shutil
import subprocess
import sys
import tempfile
import textwrap

import numpy as np
import pytest

import differences
import paddlet as pl
import reference
from paddlet import _core
from samples import FLOATS

ROOT = pathlib.Path(__file__).parents[3]


def _ranks(array):
    """The place of each float among all the values of its type, counted from zero."""
    bits = array.view(f"i{array.itemsize}").astype(np.int64)
    return bits & (2 ** (8 * array.itemsize - 1) - 1), bits < 0


def assert_same(actual, expected, ulps=0, operands=()):
    """The same type, shape and bits, or as many ULPs apart. The operands are for the message."""
    actual, expected = reference.native(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype in FLOATS:
        with differences.without_warnings():
            actual, expected = differences.plain_nans(actual), differences.plain_nans(expected)
            (rank, sign), (expected_rank, expected_sign) = _ranks(actual), _ranks(expected)
            is_wrong = (abs(rank - expected_rank) > ulps) | (sign != expected_sign)
    else:
        is_wrong = actual.view(f"u{actual.itemsize}") != expected.view(f"u{actual.itemsize}")
    if is_wrong.any():
        at = tuple(np.argwhere(is_wrong)[0])
        given = [
            x if differences.is_number(x) else np.broadcast_to(x, expected.shape)[at]
            for x in operands
        ]
        pytest.fail(f"at {at}, {given} gave {actual[at]!r}; expected {expected[at]!r}")


def assert_tensor(actual, expected, ulps=0, operands=()):
    assert type(actual) is pl.Tensor
    assert_same(actual, expected, ulps, operands)


def assert_computes(name, operands, *calls):
    """Each call gives what the reference does for the operands, or raises as it does."""
    expected = reference.expected(name, *operands)
    for call in calls:
        if isinstance(expected, type):
            with pytest.raises(expected):
                call()
        else:
            assert_tensor(call(), expected, reference.ulps(name, expected), operands)


def on_isa(isa, function, *arguments):
    before = _core.isa()
    _core.set_isa(isa)
    try:
        return function(*arguments)
    finally:
        _core.set_isa(before)


def run(*command, status=0, **options):
    """Runs a command outside the source tree, and returns what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "timeout": 600} | options
        done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout if status == 0 else done.stdout + done.stderr


def run_python(source, **options):
    return run(sys.executable, "-c", textwrap.dedent(source), **options)


def mpirun(ranks, *command, **options):
    if not shutil.which("mpirun"):
        pytest.skip("Open MPI is not installed")
    anywhere = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
    return run("mpirun", *anywhere, "-n", str(ranks), *command, **options)


def built(name):
    """A file of the C++ build."""
    path = ROOT / "build/dev" / name
    if not path.exists():
        pytest.skip(f"scripts/test --cpp has not built {name}")
    return path
