"""C++ loops that show what the hardware can do. They are timed in turn with the contestants."""

import ctypes
import functools
import os
import platform
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .case import Case
from .contestants import PADDLET, with_paddlet
from .data import Array
from .form import CORES, Contestant, Form
from .results import HAND_LOOP, PLAIN_LOOP, on_one_thread
from .rows import CHAIN

COMPILER = os.environ.get("CXX", "c++")

# Without -fno-trapping-math, GCC may leave a loop that clips scalar.
_FLAGS = ["-O3", "-march=native", "-ffp-contract=off", "-fno-trapping-math", "-fopenmp"]
_VECTOR_WIDTHS = (256, 512) if platform.machine() == "x86_64" else (None,)


@functools.cache
def _library(width: int | None) -> ctypes.CDLL:
    source = Path(__file__).with_suffix(".cc")
    flags = _FLAGS if width is None else [*_FLAGS, f"-mprefer-vector-width={width}"]
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "yardsticks.so"
        subprocess.run([COMPILER, *flags, "-shared", "-fPIC", source, "-o", library], check=True)
        return ctypes.CDLL(str(library))


def _forms(
    case: Case, function: str, inputs: list[Array], expected: Array, threads: int
) -> Iterator[Form]:
    pointers = [ctypes.c_void_p(array.ctypes.data) for array in (*inputs, case.out)]
    arguments = (*pointers, ctypes.c_int64(case.count), threads)
    for width in _VECTOR_WIDTHS:
        scope = {function: _library(width)[function], "arguments": arguments, "out": case.out}
        note = f"{width}-bit vectors" if width else ""
        yield Form(f"{function}(*arguments)", scope, threads, note=note, expected=expected)


def _plain_loop(case: Case) -> Iterator[Form]:
    """Reads and writes the bytes that the row does, and computes next to nothing."""
    inputs = [x.view(np.uint32) for x in case.operands.values() if x.size == case.count]
    function, bits = ("Invert", ~inputs[0]) if len(inputs) == 1 else ("Xor", inputs[0] ^ inputs[1])
    return _forms(case, function, inputs, bits.view(case.out.dtype), CORES)


def _hand_loop(case: Case, threads: int = CORES) -> Iterator[Form]:
    return _forms(case, "Chain", list(case.operands.values()), case.expected, threads)


def yardsticks_for(case: Case) -> dict[str, Contestant]:
    if case.size == "16M" and case.row.is_main and case.row.dtype in ("float32", "int32"):
        return {PLAIN_LOOP: _plain_loop}
    if case.size == "64K" and case.row.formula == CHAIN:
        return {
            HAND_LOOP: _hand_loop,
            on_one_thread(HAND_LOOP): functools.partial(_hand_loop, threads=1),
            on_one_thread(PADDLET): functools.partial(with_paddlet.forms, threads=1),
        }
    return {}
