"""Paddlet has one form for a case, as a user would write it, and may use every core."""

import math
from collections.abc import Callable, Iterator

import paddlet as pl

from ..case import Case
from ..data import Array
from ..form import CORES, Form
from ..rows import EYE

_SINGLE_OPS = {
    "a + b": "add(a, b, out=out)",
    "a / b": "divide(a, b, out=out)",
    "a // b": "floor_divide(a, b, out=out)",
    "a // 7": "floor_divide(a, 7, out=out)",
    "a % b": "remainder(a, b, out=out)",
    "fmod(a, b)": "fmod(a, b, out=out)",
    "maximum(a, b)": "maximum(a, b, out=out)",
    EYE: "eye(n, out=out)",
}


def _form(case: Case, wrap: Callable[[Array], object], threads: int) -> Form:
    arrays = case.operands | {"out": case.out}
    scope = vars(pl) | {name: wrap(array) for name, array in arrays.items()}
    scope["n"] = math.isqrt(case.count)
    scope["jitted"] = pl.jit(case.row.function(pl, case.operands, case.count))
    statement = _SINGLE_OPS.get(case.row.formula, f"jitted({', '.join(case.operands)}, out=out)")
    return Form(statement, scope, threads, pl.set_num_threads)


def forms(case: Case, threads: int = CORES) -> Iterator[Form]:
    yield _form(case, pl.asarray, threads)


def forms_on_numpy_arrays(case: Case) -> Iterator[Form]:
    """Each call then has to wrap them, which shows only where the call is most of the time."""
    if case.size == "1K":
        yield _form(case, lambda array: array, CORES)
