"""numexpr, compiled beforehand: `evaluate` would look the expression up in every call."""

import re
from collections.abc import Iterator

import numexpr
from numexpr.necompiler import getType

from ..case import Case
from ..form import Form, thread_counts
from ..rows import CHAIN, DIVIDE_RELU6, DIVMOD_CHAIN, EYE, GELU


def _clips(x: str) -> list[str]:
    return [f"minimum(maximum({x}, 0), 6)", f"where({x} < 0, 0, where({x} > 6, 6, {x}))"]


# Its `maximum` and its float literals are float64. `where` and named constants keep the type.
_SPELLINGS = {
    "maximum(a, b)": ["maximum(a, b)", "where(a > b, a, b)"],
    DIVIDE_RELU6: _clips("a / b"),
    CHAIN: _clips("(a*b + a - b) / (b*b + 1)"),
    DIVMOD_CHAIN: ["where(a // b > a % b, a // b, a % b) * 2 + 1"],
    GELU: ["half * a * (1 + tanh(scale * (a + cubic * a*a*a)))"],
    EYE: [],
}


def forms(case: Case) -> Iterator[Form]:
    arrays = case.workspace()
    for text in _SPELLINGS.get(case.row.formula, [case.row.formula]):
        names = sorted(arrays.keys() & re.findall(r"\w+", text))
        compiled = numexpr.NumExpr(text, [(name, getType(arrays[name])) for name in names])
        statement = f"compiled({', '.join(names)}, out=out, casting='unsafe', ex_uses_vml=False)"
        for threads in thread_counts(case):
            yield Form(statement, arrays | {"compiled": compiled}, threads, _set_threads, text)


def _set_threads(count: int) -> None:
    if count != numexpr.get_num_threads():  # Setting it restarts the pool.
        numexpr.set_num_threads(count)
