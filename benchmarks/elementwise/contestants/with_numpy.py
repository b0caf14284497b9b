"""NumPy, allocating nothing."""

from collections.abc import Iterator

import numpy as np

from ..case import Case
from ..form import Form
from ..rows import CHAIN, DIVIDE_RELU6, DIVMOD_CHAIN, EYE, GELU

_CLIPS = ("out.clip(zero, six, out)", "maximum(out, zero, out=out); minimum(out, six, out=out)")
_DIVMODS = ("divmod(a, b, out, t)", "floor_divide(a, b, out); remainder(a, b, t)")

_SPELLINGS = {
    "a + b": ["add(a, b, out)"],
    "a / b": ["divide(a, b, out)"],
    "a // b": ["floor_divide(a, b, out)"],
    "a // 7": ["floor_divide(a, seven, out)"],
    "a % b": ["remainder(a, b, out)"],
    "fmod(a, b)": ["fmod(a, b, out)"],
    "maximum(a, b)": ["maximum(a, b, out=out)"],
    DIVIDE_RELU6: [f"divide(a, b, out); {clip}" for clip in _CLIPS],
    CHAIN: [
        f"multiply(a, b, out); out += a; out -= b; square(b, t); add(t, one, t); out /= t; {clip}"
        for clip in _CLIPS
    ],
    DIVMOD_CHAIN: [
        f"{both}; maximum(out, t, out=out); out *= two; out += one" for both in _DIVMODS
    ],
    GELU: [
        "square(a, out); out *= a; out *= cubic; out += a; out *= scale; tanh(out, out); "
        "out += one; out *= a; out *= half"
    ],
    EYE: ["out_bytes.fill(0); out_diagonal.fill(1)"],  # Filling bytes is a memset.
}
_MIXED_ADDS = ["add(a, b, out, dtype=float32)", "out[...] = a; out += b"]


def forms(case: Case) -> Iterator[Form]:
    scope = vars(np) | case.workspace()
    scope["out_bytes"] = case.out.view(np.uint8)
    scope["out_diagonal"] = case.out.reshape(-1)[:: len(case.out) + 1]
    for statement in _MIXED_ADDS if case.mixes_types else _SPELLINGS[case.row.formula]:
        yield Form(statement, scope)
